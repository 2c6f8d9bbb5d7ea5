//! Finds the lines and columns of a text. It counts by blocks, which takes far less memory than a table of all lines.

const BLOCK: usize = 128;

/// For each block of a text, how many bytes of one kind come before it.
pub(crate) struct ByteCounts {
    totals: Box<[u32]>,
    count: fn(&[u8]) -> u32,
}

fn count(block: &[u8], is_counted: impl Fn(u8) -> bool) -> u32 {
    // A block's count fits a byte, and bytes are summed many at a time.
    block.iter().map(|byte| u8::from(is_counted(*byte))).sum::<u8>().into()
}

impl ByteCounts {
    pub fn line_breaks(text: &str) -> ByteCounts {
        ByteCounts::new(text, |block| count(block, |byte| byte == b'\n'))
    }

    /// Counts the first byte of each character.
    pub fn characters(text: &str) -> ByteCounts {
        ByteCounts::new(text, |block| count(block, |byte| !(0x80..0xc0).contains(&byte)))
    }

    fn new(text: &str, count: fn(&[u8]) -> u32) -> ByteCounts {
        let mut totals = vec![0];
        for block in text.as_bytes().chunks_exact(BLOCK) {
            totals.push(totals[totals.len() - 1] + count(block));
        }
        ByteCounts { totals: totals.into(), count }
    }

    /// How many come before an offset.
    pub fn before(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len());
        (self.totals[offset / BLOCK] + (self.count)(&text.as_bytes()[offset - offset % BLOCK..offset])) as usize
    }

    /// The offset of the line break at an index, if there are that many.
    pub fn nth(&self, text: &str, index: usize) -> Option<usize> {
        let block = self.totals.partition_point(|before| *before as usize <= index) - 1;
        let mut breaks = (block * BLOCK..text.len()).filter(|at| text.as_bytes()[*at] == b'\n');
        breaks.nth(index - self.totals[block] as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_reading_the_whole_text() {
        let lengths = [0, 1, BLOCK - 2, BLOCK - 1, BLOCK, 3 * BLOCK, 0, 0, 7];
        let lines: String = lengths.iter().map(|length| "x".repeat(*length) + "\n").collect();
        for text in ["", "x", &lines, &format!("{lines}é"), &"\n".repeat(2 * BLOCK)] {
            let breaks = ByteCounts::line_breaks(text);
            let all: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
            for place in 0..text.len() + 2 {
                assert_eq!(breaks.before(text, place), all.partition_point(|at| *at < place));
                assert_eq!(breaks.nth(text, place), all.get(place).copied());
            }
        }
    }
}
