//! Finds the lines of a text. It counts them by blocks, which takes far less memory than a table of their starts.

const BLOCK: usize = 128;

/// For each block of a text, how many line breaks come before it.
pub(crate) struct LineBreaks(Box<[u32]>);

fn count(block: &[u8]) -> u32 {
    // A block's count fits a byte, and bytes are summed many at a time.
    block.iter().map(|byte| u8::from(*byte == b'\n')).sum::<u8>().into()
}

impl LineBreaks {
    pub fn of(text: &str) -> LineBreaks {
        let mut totals = Vec::with_capacity(1 + text.len() / BLOCK);
        let mut total = 0;
        totals.push(total);
        for block in text.as_bytes().chunks_exact(BLOCK) {
            total += count(block);
            totals.push(total);
        }
        LineBreaks(totals.into())
    }

    /// How many come before an offset.
    pub fn before(&self, text: &str, offset: usize) -> usize {
        let offset = offset.min(text.len());
        (self.0[offset / BLOCK] + count(&text.as_bytes()[offset - offset % BLOCK..offset])) as usize
    }

    /// The offset of the one at an index, if there are that many.
    pub fn nth(&self, text: &str, index: usize) -> Option<usize> {
        let block = self.0.partition_point(|before| *before as usize <= index) - 1;
        let mut breaks = (block * BLOCK..text.len()).filter(|at| text.as_bytes()[*at] == b'\n');
        breaks.nth(index - self.0[block] as usize)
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
            let breaks = LineBreaks::of(text);
            let all: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
            for place in 0..text.len() + 2 {
                assert_eq!(breaks.before(text, place), all.partition_point(|at| *at < place));
                assert_eq!(breaks.nth(text, place), all.get(place).copied());
            }
        }
    }
}
