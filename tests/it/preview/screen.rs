//! The pixels of a screen, and the patches of one colour among them.

pub type Colour = [u8; 3];

#[derive(PartialEq)]
pub struct Screen {
    pub width: usize,
    pub pixels: Vec<Colour>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub corner: [usize; 2],
    pub size: [usize; 2],
}

impl Patch {
    pub fn middle(self) -> [usize; 2] {
        [0, 1].map(|axis| self.corner[axis] + self.size[axis] / 2)
    }
}

impl Screen {
    pub fn at(&self, [x, y]: [usize; 2]) -> Colour {
        self.pixels[y * self.width + x]
    }

    /// The topmost pixel of a colour among some columns.
    pub fn first_in_columns(
        &self,
        colour: Colour,
        columns: std::ops::Range<usize>,
    ) -> Option<[usize; 2]> {
        let all = (0..self.pixels.len()).map(|index| [index % self.width, index / self.width]);
        all.into_iter()
            .find(|&[x, y]| columns.contains(&x) && self.at([x, y]) == colour)
    }

    /// The first block of a colour that is too solid to be text, as far as it reaches right and
    /// down.
    pub fn patch(&self, colour: Colour) -> Option<Patch> {
        const SOLID: usize = 6;
        let run = |start: usize, step: usize| {
            self.pixels[start..]
                .iter()
                .step_by(step)
                .take_while(|pixel| **pixel == colour)
                .count()
        };
        let is_solid = |start: &usize| {
            self.pixels[*start] == colour
                && [1, self.width, self.width + 1]
                    .iter()
                    .all(|step| run(*start, *step) >= SOLID)
        };
        let start = (0..self.pixels.len()).find(is_solid)?;
        Some(Patch {
            corner: [start % self.width, start / self.width],
            size: [run(start, 1), run(start, self.width)],
        })
    }
}
