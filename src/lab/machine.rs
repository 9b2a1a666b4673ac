//! Facts about the processor and this process. Some are known only on Linux.

use serde::Serialize;

use crate::simd::Simd;

/// The hardware that figures were measured on.
#[derive(Clone, Debug, Serialize)]
pub struct Machine {
    /// The processor's model, or else its architecture.
    pub cpu: String,
    /// The cores that this process may use.
    pub cores: usize,
    /// The instruction set that the hot loops use.
    pub instruction_set: &'static str,
}

impl Machine {
    /// Describes this machine.
    pub fn detect() -> Self {
        Self {
            cpu: system_value("/proc/cpuinfo", "model name")
                .unwrap_or_else(|| std::env::consts::ARCH.into()),
            cores: std::thread::available_parallelism().map_or(1, std::num::NonZero::get),
            instruction_set: Self::instruction_set(),
        }
    }

    /// The name of the instruction set that the hot loops use here.
    pub fn instruction_set() -> &'static str {
        Simd::detect().name()
    }
}

/// The most memory that this process has had resident, mapped pages included, in bytes.
pub fn peak_memory() -> Option<u64> {
    let kibibytes: u64 =
        system_value("/proc/self/status", "VmHWM")?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes << 10)
}

/// The value on the line `key: value` of a file in `/proc`.
fn system_value(path: &str, key: &str) -> Option<String> {
    let text = std::fs::read_to_string(path).ok()?;
    let (_, value) = text
        .lines()
        .filter_map(|line| line.split_once(':'))
        .find(|(name, _)| name.trim() == key)?;
    Some(value.trim().into())
}
