//! A count of ways as a polynomial in the number t of strides added to a walk.

use crate::game::{Answer, Counting};

/// A polynomial in Newton's form Σ Δⁱ·C(t, i), held as its forward differences Δⁱ at t = 0. For
/// walks no difference is negative, so once a value has overflowed, all later ones have too.
#[derive(Clone, Debug, Default)]
pub struct Polynomial {
    differences: Vec<u64>,
}

impl Polynomial {
    /// Interpolates the `values` at t = 0, 1, 2 and so on, which must outnumber the degree. If one
    /// of them has overflowed, the result is valid only from the last of them on.
    pub fn through(mut values: Vec<u64>, counting: Counting) -> Self {
        if values.contains(&Answer::TOO_MANY) {
            return Self { differences: vec![Answer::TOO_MANY] };
        }
        for order in 1..values.len() {
            for at in (order..values.len()).rev() {
                values[at] = counting.subtract(values[at], values[at - 1]);
            }
        }
        while values.last() == Some(&0) {
            values.pop();
        }
        Self { differences: values }
    }

    /// The number of values that determine this polynomial, or `None` if it has overflowed.
    pub fn terms(&self) -> Option<usize> {
        (self.differences != [Answer::TOO_MANY]).then_some(self.differences.len())
    }

    /// The value at `t`, which must not be below the degree.
    pub fn at(&self, t: u64, counting: Counting) -> u64 {
        let (mut sum, mut binomial) = (0, Binomial::new(t, counting));
        for (order, &difference) in self.differences.iter().enumerate() {
            let coefficient = if order == 0 { 1 } else { binomial.next(order as u64) };
            sum = counting.add(sum, counting.multiply(difference, coefficient));
            if sum == Answer::TOO_MANY {
                break;
            }
        }
        sum
    }

    /// Returns the value at 0, and shifts the polynomial so that the value at 1 takes its place.
    pub fn step(&mut self, counting: Counting) -> u64 {
        let value = self.differences.first().copied().unwrap_or(0);
        for order in 1..self.differences.len() {
            self.differences[order - 1] =
                counting.add(self.differences[order - 1], self.differences[order]);
        }
        value
    }
}

/// Produces C(t, 1), C(t, 2) and so on.
struct Binomial {
    t: u64,
    counting: Counting,
    /// The last coefficient, when counting exactly.
    value: u64,
    /// Factors whose product is the last coefficient. A modulus need not be prime, so division is
    /// done by cancelling these.
    factors: Vec<u64>,
}

impl Binomial {
    fn new(t: u64, counting: Counting) -> Self {
        Self { t, counting, value: 1, factors: vec![] }
    }

    /// C(t, `order`). The previous call must have been for `order - 1`, and not have overflowed.
    fn next(&mut self, order: u64) -> u64 {
        let factor = self.t - order + 1;
        let Counting::Modulo(modulus) = self.counting else {
            let value = u128::from(self.value) * u128::from(factor) / u128::from(order);
            self.value = Answer::saturate_ways(value.try_into().unwrap_or(u64::MAX));
            return self.value;
        };
        self.factors.push(factor);
        let (mut divisor, mut product) = (order, 1);
        for factor in &mut self.factors {
            let common = gcd(*factor, divisor);
            (*factor, divisor) = (*factor / common, divisor / common);
            product = self.counting.multiply(product, *factor % modulus);
        }
        product
    }
}

pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
