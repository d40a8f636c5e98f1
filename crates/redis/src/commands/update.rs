//! A writing command's hold on its key, and the record of what it changed.

use std::ffi::CStr;

use crate::error::{Error, Result};
use crate::memory::Budget;
use crate::settings::Defaults;
use crate::value::Value;

pub struct Update<'a> {
    old_value: Result<&'a mut Value>,
    change: Option<Change>,
    pub budget: Budget<'a>,
    /// Whether the command has run before: on a primary, on a slot's last owner, or here before a
    /// restart. It must then do just what it did there, whatever the settings and the time.
    pub replayed: bool,
}

/// A command that only replicas and the append-only file get: its name, and what follows the key.
pub type Effect = (&'static CStr, Vec<Vec<u8>>);

/// What the server must do after a command that changed its key, even one that then failed.
#[derive(Default)]
pub struct Change {
    /// Takes the place of the key's value.
    pub new_value: Option<Value>,
    /// Passed on first, to spell out what came from this server's settings or clock.
    pub effects: Vec<Effect>,
    /// Whether the command itself is passed on.
    pub repeat: bool,
    /// How many of the last arguments had no effect. A replica must not see them: it has its own
    /// limits, and might accept what was refused here.
    pub unused_arguments: usize,
}

impl<'a> Update<'a> {
    pub fn new(old_value: Result<&'a mut Value>, budget: Budget<'a>, replayed: bool) -> Self {
        Self {
            old_value,
            change: None,
            budget,
            replayed,
        }
    }

    pub fn defaults(&self) -> Defaults {
        match self.replayed {
            true => Defaults::BuiltIn,
            false => Defaults::Configured,
        }
    }

    /// The key's filter. Whoever alters it must call `changed` or `changed_as`.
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

    /// Gives the key a filter that the command itself makes again, unless there is an `effect`.
    pub fn store(&mut self, value: Value, effect: Option<Effect>) {
        self.change.get_or_insert_default().new_value = Some(value);
        match effect {
            Some(effect) => self.changed_as(effect),
            None => self.changed(),
        }
    }

    /// Records a change that the command itself makes again.
    pub fn changed(&mut self) {
        self.change.get_or_insert_default().repeat = true;
    }

    /// Records a change that only `effect` makes again.
    pub fn changed_as(&mut self, effect: Effect) {
        self.change.get_or_insert_default().effects.push(effect);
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
