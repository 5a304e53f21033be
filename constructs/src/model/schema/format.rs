//! Text that has a syntax of its own.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Format {
    Address,
    Base64,
    CpuList,
    /// As Go reads it.
    Duration,
    /// The same, with the units from `h` to `ms` in that order, and no sign.
    OrderedDuration,
    /// A whole number up to 100.
    Percentage,
    Quantity,
    /// A taint's value, which may be empty, a colon and its effect.
    Taint,
    /// A quantity or a percentage.
    Threshold,
    /// The same, short of 100%.
    PartialThreshold,
}

impl Format {
    pub fn admits(self, text: &str) -> bool {
        let share = text.strip_suffix('%').and_then(|share| share.parse::<f64>().ok());
        match self {
            Self::Address => text.parse::<IpAddr>().is_ok(),
            Self::Base64 => is_base64(text),
            Self::CpuList => text.is_empty() || text.split(',').all(is_cpu_range),
            Self::Duration => seconds(text).is_some(),
            Self::OrderedDuration => terms(text).is_some_and(|terms| {
                let mut units = ["h", "m", "s", "ms"].into_iter();
                terms.iter().all(|(_, unit)| units.any(|next| next == *unit))
            }),
            Self::Percentage => text.parse().is_ok_and(|share: u8| share <= 100),
            Self::Quantity => quantity(text).is_some(),
            Self::Taint => text.split_once(':').is_some_and(|(_, effect)| {
                ["NoExecute", "NoSchedule", "PreferNoSchedule"].contains(&effect)
            }),
            Self::Threshold => {
                quantity(text).is_some() || share.is_some_and(|it| (0.0..=100.0).contains(&it))
            }
            Self::PartialThreshold => Self::Threshold.admits(text) && share != Some(100.0),
        }
    }

    /// Another way to write `text` that has the same meaning beyond doubt.
    pub(super) fn respell(self, text: &str) -> Option<String> {
        if !matches!(self, Self::Duration | Self::OrderedDuration) {
            return None;
        }
        let (days, rest) = text.split_once('d')?;
        let (hours, rest) = rest.split_once('h').unwrap_or(("0", rest));
        let (days, hours) = (days.parse::<u16>().ok()?, hours.parse::<u16>().ok()?);
        Some(format!("{}h{rest}", u32::from(days) * 24 + u32::from(hours)))
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Address => "an IP address",
            Self::Base64 => "text in base64",
            Self::CpuList => "a list of CPUs, such as `0-3,8`",
            Self::Duration | Self::OrderedDuration => "a duration, such as `1h30m` or `45s`",
            Self::Percentage => "such a number in quotes",
            Self::Quantity => "a quantity, such as `500m`, `200Mi` or `1Gi`",
            Self::Taint => "a value and an effect, such as `true:NoSchedule` or `:NoExecute`",
            Self::Threshold => "a quantity or a share, such as `200Mi` or `5%`",
            Self::PartialThreshold => "a quantity or a share below 100%, such as `200Mi` or `5%`",
        }
    }
}

/// The length of a duration as Go reads it, which knows no days.
pub(crate) fn seconds(duration: &str) -> Option<f64> {
    let sign = if duration.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = duration.strip_prefix(['+', '-']).unwrap_or(duration);
    if unsigned == "0" {
        return Some(0.0);
    }
    let in_seconds = |(number, unit): (f64, &str)| match unit {
        "h" => Some(number * 3600.0),
        "m" => Some(number * 60.0),
        "s" => Some(number),
        "ms" => Some(number / 1e3),
        "us" | "µs" | "μs" => Some(number / 1e6),
        "ns" => Some(number / 1e9),
        _ => None,
    };
    Some(sign * terms(unsigned)?.into_iter().map(in_seconds).sum::<Option<f64>>()?)
}

fn is_numeral(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

/// The one or more numbers that `text` is made of, each with the unit after it.
fn terms(mut text: &str) -> Option<Vec<(f64, &str)>> {
    let mut terms = Vec::new();
    while terms.is_empty() || !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !is_numeral(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeral).unwrap_or(rest.len()));
        terms.push((number.parse().ok()?, unit));
        text = rest;
    }
    Some(terms)
}

/// A Kubernetes quantity, which may be written as a number.
pub(crate) fn amount(value: &serde_json::Value) -> Option<f64> {
    value.as_f64().or_else(|| quantity(value.as_str()?))
}

/// The value of a Kubernetes quantity, such as `500m`, `1.5k` or `64Gi`.
fn quantity(text: &str) -> Option<f64> {
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, unit) = text.split_at(text.find(|c| !is_numeral(c)).unwrap_or(text.len()));
    let power =
        |units: &[&str], first| (first..).zip(units).find(|it| *it.1 == unit).map(|it| it.0);
    let factor = match (power(&DECIMAL, -3), power(&BINARY, 1)) {
        (Some(power), _) => 1000_f64.powi(power),
        (_, Some(power)) => 1024_f64.powi(power),
        _ => 10_f64.powi(unit.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    Some(number.parse::<f64>().ok()? * factor)
}

fn is_cpu_range(range: &str) -> bool {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    matches!((first.parse::<u32>(), last.parse::<u32>()), (Ok(first), Ok(last)) if first <= last)
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_is_told_from_its_near_misses() {
        let cases: [(Format, &[&str], &[&str]); 9] = [
            (Format::Percentage, &["0", "100"], &["101", "85%"]),
            (Format::Address, &["10.0.0.10", "fd00::a"], &["10.0.0.0/8", "dns"]),
            (Format::Base64, &["", "aGk=", "aGV5"], &["aGk", "a===", "aGV5\n", "hi y"]),
            (Format::CpuList, &["0", "0-3,8"], &["3-0", "0-", "0 1", "0,"]),
            (
                Format::Duration,
                &["0", "-1.5h", "1s1h", "5µs"],
                &["", "5", "7d", "h", "1h 5m", "1h5"],
            ),
            (Format::OrderedDuration, &["1h2m3.5s4ms", "0s"], &["0", "1s1h", "1m1m", "5us", "-1s"]),
            (Format::Quantity, &["1", "1.5Gi", "12e6"], &["", "50MB", "1K", "-1", "5%"]),
            (Format::Threshold, &["100%", "7.5%", "1Gi"], &["101%", "%", "<5%"]),
            (Format::PartialThreshold, &["99%", "100"], &["100%"]),
        ];
        for (format, good, bad) in cases {
            good.iter().for_each(|text| assert!(format.admits(text), "{format:?} {text}"));
            bad.iter().for_each(|text| assert!(!format.admits(text), "{format:?} {text}"));
        }
    }

    #[test]
    fn days_become_hours() {
        let respelt = ["7d", "1d12h30m", "1.5d"].map(|text| Format::Duration.respell(text));
        assert_eq!(respelt, [Some("168h".to_owned()), Some("36h30m".to_owned()), None]);
        assert_eq!(seconds("1h1m1.5s"), Some(3661.5));
    }
}
