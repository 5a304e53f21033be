//! Sorted text that is searched where it lies, so that it costs nothing at start-up.

use std::cmp::Ordering;

/// Lines of a key, a space and a value, sorted by key, after comments that start with `#`.
#[derive(Clone, Copy)]
pub(crate) struct Table(pub &'static str);

impl Table {
    /// The value on the line of `key`.
    pub fn get(self, key: &str) -> Option<&'static str> {
        let mut rest = self.rows();
        while !rest.is_empty() {
            let before_middle = &rest[..rest.floor_char_boundary(rest.len() / 2)];
            let start = before_middle.rfind('\n').map_or(0, |at| at + 1);
            let (before, from_line) = rest.split_at(start);
            let (line, after) = from_line.split_once('\n').unwrap_or((from_line, ""));
            let (found, value) = line.split_once(' ')?;
            rest = match key.cmp(found) {
                Ordering::Equal => return Some(value),
                Ordering::Less => before,
                Ordering::Greater => after,
            };
        }
        None
    }

    /// Every key, in order.
    pub fn keys(self) -> impl Iterator<Item = &'static str> {
        self.rows().lines().filter_map(|line| Some(line.split_once(' ')?.0))
    }

    fn rows(self) -> &'static str {
        let mut rows = self.0;
        while rows.starts_with('#') {
            rows = rows.split_once('\n').map_or("", |(_, rest)| rest);
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_keys_are_found() {
        let table = Table("# a comment\nb 1\nbb 2 3\nd 4\n");
        assert_eq!(table.keys().collect::<Vec<_>>(), ["b", "bb", "d"]);
        assert_eq!(["b", "bb", "d"].map(|key| table.get(key)), ["1", "2 3", "4"].map(Some));
        for absent in ["", "#", "a", "bb 2", "c", "e", "é"] {
            assert_eq!(table.get(absent), None, "{absent}");
        }
    }
}
