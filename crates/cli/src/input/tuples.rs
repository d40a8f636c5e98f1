//! Keys of several parts. Each column's values are a batch of their own, which is spelled and
//! checked as a list of single keys is.

use anyhow::Result;

use super::batch::Batch;
use super::options::Options;
use super::spelling::Speller;

pub struct Tuples(Vec<Speller>);

impl Tuples {
    pub fn new(source: &str, options: &Options) -> Self {
        let speller = |_| Speller::new(source, options);
        Self(options.columns.iter().map(speller).collect())
    }

    /// Spells a batch whose text is its first column, and whose `parts` have the others. Its text
    /// is then each key's parts with tabs between them.
    pub fn spell(&mut self, batch: &mut Batch) -> Result<()> {
        batch.part(self.0.len() - 1);
        std::mem::swap(&mut batch.text, &mut batch.parts[0].text);
        for (part, speller) in batch.parts.iter_mut().zip(&mut self.0) {
            part.origin = batch.origin;
            part.source.clone_from(&batch.source);
            part.places.clone_from(&batch.places);
            speller.spell(part)?;
            batch.warnings.append(&mut part.warnings);
            batch.in_doubt |= part.in_doubt;
        }
        for index in 0..batch.parts[0].len() {
            batch.text.push_with(|text| {
                for part in &batch.parts {
                    text.extend_from_slice(part.text.get(index));
                    text.push(b'\t');
                }
                text.pop();
            });
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        self.0.iter().try_for_each(Speller::finish)
    }
}
