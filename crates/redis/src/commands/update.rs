//! A writing command's hold on its key, and the record of what it changed.

use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::value::Value;

pub struct Update<'a> {
    old_value: Result<&'a mut Value>,
    change: Option<Change>,
    pub budget: Budget<'a>,
}

/// What the server must do after a command that changed its key, even one that then failed.
#[derive(Default)]
pub struct Change {
    /// Takes the place of the key's value.
    pub new_value: Option<Value>,
    /// How many of the last arguments had no effect. A replica must not see them: it has its own
    /// limits, and might accept what was refused here.
    pub unused_arguments: usize,
}

impl<'a> Update<'a> {
    pub fn new(old_value: Result<&'a mut Value>, budget: Budget<'a>) -> Self {
        Self {
            old_value,
            change: None,
            budget,
        }
    }

    /// The key's filter. Whoever alters it must call `changed`.
    pub fn value(&mut self) -> Result<&mut Value> {
        match self
            .change
            .as_mut()
            .and_then(|change| change.new_value.as_mut())
        {
            Some(value) => Ok(value),
            None => self.old_value.as_deref_mut().map_err(|error| error.clone()),
        }
    }

    /// Whether the key holds a filter. Any other value is an error.
    pub fn exists(&mut self) -> Result<bool> {
        match self.value() {
            Ok(_) => Ok(true),
            Err(Error::NotFound) => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub fn store(&mut self, value: Value) {
        self.change.get_or_insert_default().new_value = Some(value);
    }

    pub fn changed(&mut self) {
        self.change.get_or_insert_default();
    }

    /// Records that the command stopped short of its last `count` arguments.
    pub fn leave_unused(&mut self, count: usize) {
        if let Some(change) = &mut self.change {
            change.unused_arguments = count;
        }
    }

    pub fn finish(self) -> Option<Change> {
        self.change
    }
}
