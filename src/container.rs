//! The memory limit that a container, or any Linux control group, sets for this process.

use std::fs;
use std::path::Path;

use crate::solver::budget;

/// The memory of a run unless it is given another, in bytes.
pub fn default_memory() -> u64 {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    budget::default_within(memory_limit(&groups, Path::new("/sys/fs/cgroup")))
}

/// The lowest limit of the process's `groups`, and of those above them, in the hierarchies at `mount`.
/// In a container the mount may be the group itself, so that only the top has any files.
fn memory_limit(groups: &str, mount: &Path) -> Option<u64> {
    let mut limits = vec![];
    for line in groups.lines() {
        let (hierarchy, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("", "memory.max", group),
            [_, "memory", group] => ("memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let limit = fs::read_to_string(mount.join(hierarchy).join(group).join(file));
            // No limit is written as `max`.
            limits.extend(limit.unwrap_or_default().trim().parse::<u64>());
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_top_counts() {
        let mount = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("pod/job/memory.max", "max\n"),
            ("pod/memory.max", "300\n"),
            ("other/memory.max", "100\n"),
            ("memory/memory.limit_in_bytes", "200\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        let limit = |groups| memory_limit(groups, mount.path());
        assert_eq!(limit("0::/pod/job\n"), Some(300));
        assert_eq!(limit("5:cpu:/other\n4:memory:/docker/abc\n0::/\n"), Some(200));
        assert_eq!(limit("0::/\n"), None);
    }
}
