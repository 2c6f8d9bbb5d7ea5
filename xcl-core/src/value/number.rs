//! Exact numbers: machine integers where they fit, fractions of any size otherwise.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The significant digits printed of a fraction that does not end.
const ROUNDED_DIGITS: usize = 17;

/// An exact number. `Big` never holds a value that fits `Small`, so equal numbers are equal structures.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Small(i64),
    Big(Arc<RBig>),
}

/// Why text is not a number.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum NotANumber {
    Invalid,
    TooLong,
}

fn ten_to(power: usize) -> UBig {
    UBig::from(10u8).pow(power)
}

/// The bits of the longer of numerator and denominator.
pub(super) fn bits(ratio: &RBig) -> usize {
    ratio.numerator().bit_len().max(ratio.denominator().bit_len())
}

impl Number {
    pub const ZERO: Number = Number::Small(0);

    /// Reads a decimal: a sign, digits with at most one point, and an exponent.
    pub fn parse(text: &str, max_digits: usize) -> Result<Number, NotANumber> {
        if text.len() <= max_digits
            && let Ok(small) = text.parse()
        {
            return Ok(Number::Small(small));
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let all_digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit());
        if whole.len() + fraction.len() == 0
            || power.is_empty()
            || ![whole, fraction, power].into_iter().all(all_digits)
        {
            return Err(NotANumber::Invalid);
        }
        let fraction = fraction.trim_end_matches('0');
        let digits = [whole, fraction].concat();
        let digits = digits.trim_start_matches('0');
        if digits.is_empty() {
            return Ok(Number::ZERO);
        }
        let shift = i64::from(exponent.parse::<i32>().map_err(|_| NotANumber::TooLong)?) - fraction.len() as i64;
        if digits.len() as i64 + shift.max(0) > max_digits as i64 || -shift > max_digits as i64 {
            return Err(NotANumber::TooLong);
        }
        let magnitude = IBig::from_str_radix(digits, 10).map_err(|_| NotANumber::Invalid)?;
        let signed = if text.starts_with('-') { -magnitude } else { magnitude };
        let scale = ten_to(shift.unsigned_abs() as usize);
        Ok(if shift < 0 { RBig::from_parts(signed, scale).into() } else { (signed * scale).into() })
    }

    /// The number that a float prints as, so that `0.1` is one tenth. `None` if it is not finite.
    pub fn from_float(float: impl fmt::LowerExp) -> Option<Number> {
        Number::parse(&format!("{float:e}"), 400).ok()
    }

    pub fn ratio(&self) -> Cow<'_, RBig> {
        match self {
            Number::Small(small) => Cow::Owned(RBig::from(*small)),
            Number::Big(big) => Cow::Borrowed(big),
        }
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Number::Small(_) => true,
            Number::Big(big) => big.is_int(),
        }
    }

    pub fn is_negative(&self) -> bool {
        *self < Number::ZERO
    }

    /// The number as an integer of any type, if it is whole and fits.
    pub fn to_integer<T: TryFrom<i64> + TryFrom<IBig>>(&self) -> Option<T> {
        match self {
            Number::Small(small) => T::try_from(*small).ok(),
            Number::Big(big) if big.is_int() => T::try_from(big.numerator().clone()).ok(),
            Number::Big(_) => None,
        }
    }

    /// The nearest float; infinite when the number is beyond its range.
    pub fn to_f64(&self) -> f64 {
        match self {
            Number::Small(small) => *small as f64,
            Number::Big(big) => big.to_f64().value(),
        }
    }

    /// Its length in [`bits`]; 0 for a machine integer.
    pub fn bits(&self) -> usize {
        match self {
            Number::Small(_) => 0,
            Number::Big(big) => bits(big),
        }
    }

    pub fn has_more_digits_than(&self, digits: usize) -> bool {
        let Number::Big(big) = self else { return false };
        // A decimal digit is worth more than three bits, so most numbers need no exact look.
        self.bits() > digits * 3 && {
            let bound = ten_to(digits);
            big.numerator().clone().unsigned_abs() >= bound || *big.denominator() > bound
        }
    }

    fn combine(&self, other: &Number, small: fn(i64, i64) -> Option<i64>, big: fn(&RBig, &RBig) -> RBig) -> Number {
        if let (Number::Small(a), Number::Small(b)) = (self, other)
            && let Some(result) = small(*a, *b)
        {
            return Number::Small(result);
        }
        big(&self.ratio(), &other.ratio()).into()
    }

    pub fn add(&self, other: &Number) -> Number {
        self.combine(other, i64::checked_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Number) -> Number {
        self.combine(other, i64::checked_sub, |a, b| a - b)
    }

    pub fn mul(&self, other: &Number) -> Number {
        self.combine(other, i64::checked_mul, |a, b| a * b)
    }

    /// `None` for a division by zero.
    pub fn div(&self, other: &Number) -> Option<Number> {
        let exact = |a: i64, b| (a.checked_rem(b)? == 0).then(|| a / b);
        (*other != Number::ZERO).then(|| self.combine(other, exact, |a, b| a / b))
    }

    /// The remainder, with the sign of `self`; `None` for a division by zero.
    pub fn rem(&self, other: &Number) -> Option<Number> {
        (*other != Number::ZERO).then(|| self.combine(other, i64::checked_rem, |a, b| a - b * (a / b).trunc()))
    }

    pub fn neg(&self) -> Number {
        Number::ZERO.sub(self)
    }

    pub fn abs(&self) -> Number {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The magnitude times `10^decimals`, rounded half to even.
    pub fn scaled(&self, decimals: isize) -> UBig {
        let (numerator, mut denominator) = self.ratio().into_owned().into_parts();
        let mut numerator = numerator.unsigned_abs();
        *(if decimals < 0 { &mut denominator } else { &mut numerator }) *= ten_to(decimals.unsigned_abs());
        let (quotient, remainder) = numerator.div_rem(&denominator);
        match (remainder << 1).cmp(&denominator) {
            Ordering::Less => quotient,
            Ordering::Equal if !quotient.bit(0) => quotient,
            _ => quotient + UBig::ONE,
        }
    }

    /// How many decimals write the number exactly; `None` for a fraction that does not end.
    pub fn exact_decimals(&self) -> Option<usize> {
        let Number::Big(big) = self else { return Some(0) };
        let twos = big.denominator().trailing_zeros().unwrap_or(0);
        let mut rest = big.denominator() >> twos;
        let fives = rest.remove(&UBig::from(5u8)).unwrap_or(0);
        rest.is_one().then_some(twos.max(fives))
    }

    /// The magnitude's digits without trailing zeros, and the power of ten of the first.
    ///
    /// They are rounded to `significant` digits; without it they are those that `Display` prints.
    pub fn digits(&self, significant: Option<usize>) -> (String, isize) {
        if *self == Number::ZERO {
            return ("0".to_owned(), 0);
        }
        let decimals = match (significant, self.exact_decimals()) {
            (None, Some(exact)) => exact as isize,
            _ => significant.unwrap_or(ROUNDED_DIGITS) as isize - 1 - self.leading_power(),
        };
        let digits = self.scaled(decimals).to_string();
        (digits.trim_end_matches('0').to_owned(), digits.len() as isize - 1 - decimals)
    }

    /// The power of ten of the first digit of a number that is not zero.
    fn leading_power(&self) -> isize {
        let (numerator, denominator) = self.ratio().into_owned().into_parts();
        // Three bits are less than a digit, so the shifted quotient is at least one.
        let shift = denominator.bit_len() / 3 + 1;
        (numerator.unsigned_abs() * ten_to(shift) / denominator).to_string().len() as isize - 1 - shift as isize
    }
}

/// Digits with the point after the one of power zero, padded with zeros as needed.
pub(crate) fn plain_decimal(digits: &str, power: isize) -> String {
    match usize::try_from(power) {
        Err(_) => format!("0.{}{digits}", "0".repeat(power.unsigned_abs() - 1)),
        Ok(last) if last + 1 >= digits.len() => format!("{digits}{}", "0".repeat(last + 1 - digits.len())),
        Ok(last) => format!("{}.{}", &digits[..=last], &digits[last + 1..]),
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Number::Small(small) = self {
            return write!(f, "{small}");
        }
        let (digits, power) = self.digits(None);
        write!(f, "{}{}", if self.is_negative() { "-" } else { "" }, plain_decimal(&digits, power))
    }
}

impl From<RBig> for Number {
    fn from(ratio: RBig) -> Self {
        match i64::try_from(ratio.numerator()) {
            Ok(small) if ratio.is_int() => Number::Small(small),
            _ => Number::Big(Arc::new(ratio)),
        }
    }
}

impl From<IBig> for Number {
    fn from(integer: IBig) -> Self {
        RBig::from(integer).into()
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Number::Small(a), Number::Small(b)) => a.cmp(b),
            _ => self.ratio().cmp(&other.ratio()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text, 100).ok().unwrap()
    }

    #[test]
    fn each_spelling_of_a_number_is_the_same_number() {
        for (text, printed) in [("007", "7"), ("+.5", "0.5"), ("-0.0", "0"), ("1.50E2", "150"), ("25e-3", "0.025")] {
            assert!(number(text) == number(printed), "{text}");
            assert_eq!(number(text).to_string(), printed);
        }
    }

    #[test]
    fn text_that_is_no_number_is_told_from_one_that_is_too_long() {
        for text in ["", ".", "1e", " 1", "0x1", "1_0", "--1", "inf"] {
            assert!(matches!(Number::parse(text, 100), Err(NotANumber::Invalid)), "{text}");
        }
        for text in ["1e101", "1e-200", "1e99999999999999999999"] {
            assert!(matches!(Number::parse(text, 100), Err(NotANumber::TooLong)), "{text}");
        }
    }

    #[test]
    fn arithmetic_passes_64_bits_and_comes_back() {
        let (least, one) = (Number::Small(i64::MIN), Number::Small(1));
        assert_eq!(least.neg().to_string(), "9223372036854775808");
        assert_eq!(least.div(&one.neg()).unwrap().to_string(), "9223372036854775808");
        assert!(matches!(least.sub(&one).add(&one), Number::Small(i64::MIN)));
    }

    #[test]
    fn a_fraction_is_exact_until_it_is_printed() {
        let third = number("1").div(&number("3")).unwrap();
        assert_eq!(third.to_string(), "0.33333333333333333");
        assert!(third.mul(&number("3")) == number("1"));
        assert_eq!(number("-7.5").rem(&number("2")).unwrap().to_string(), "-1.5");
        assert!(third.div(&number("0")).is_none() && third.rem(&number("0")).is_none());
    }
}
