//! One column of a SQLite table, as the store that a filter would guard.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Statement};

use crate::terminal;
use bloomwire::KeyType;

pub struct Database {
    connection: Connection,
    /// The names, quoted for SQL.
    table: String,
    column: String,
    /// How the column's values become keys.
    pub key_type: KeyType,
}

impl Database {
    /// Opens the file read-only. Without a `key_type`, the column's first value decides.
    pub fn open(path: &Path, table: &str, column: &str, key_type: Option<KeyType>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        // An absolute path cannot be taken for a URI or for `:memory:`.
        let connection = Connection::open_with_flags(path.canonicalize()?, flags)?;
        // One snapshot serves the keys and every lookup, whatever is written meanwhile.
        connection.execute_batch("BEGIN")?;
        let tables = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')";
        let quoted_table = choose("table", table, &connection, tables, [])?;
        let columns = "SELECT name FROM pragma_table_xinfo(?1)";
        let column = choose("column", column, &connection, columns, [table])?;
        let table = quoted_table;
        let first = format!("SELECT typeof({column}) FROM {table} WHERE {column} NOT NULL LIMIT 1");
        let first: Option<String> = connection
            .query_row(&first, [], |row| row.get(0))
            .optional()?;
        let key_type = key_type.unwrap_or(match first.as_deref() {
            Some("integer") => KeyType::Int,
            Some("blob") => KeyType::Hex,
            _ => KeyType::Text,
        });
        Ok(Self {
            connection,
            table,
            column,
            key_type,
        })
    }

    /// Visits every value but NULL, as a key.
    pub fn for_each_key(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let Self {
            table,
            column,
            key_type,
            ..
        } = self;
        let mut select = self
            .connection
            .prepare(&format!("SELECT {column} FROM {table}"))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            match (row.get_ref(0)?, key_type) {
                (ValueRef::Null, _) => {}
                (ValueRef::Text(key), KeyType::Text) | (ValueRef::Blob(key), KeyType::Hex) => {
                    visit(key)?
                }
                (ValueRef::Integer(key), KeyType::Int) => visit(&key.to_le_bytes())?,
                (value, _) => bail!(
                    "column {column} holds a value of type {}; its keys must be all TEXT \
                     (--key-type text), all INTEGER (int) or all BLOB (hex)",
                    value.data_type().to_string().to_uppercase()
                ),
            }
        }
        Ok(())
    }

    /// Prepares the query that an application would run, and warns if no index serves it.
    pub fn lookup(&self) -> Result<Lookup<'_>> {
        let Self { table, column, .. } = self;
        let sql = format!("SELECT * FROM {table} WHERE {column} = ?1 LIMIT 1");
        let explain = format!("EXPLAIN QUERY PLAN {sql}");
        let plan: String = self
            .connection
            .query_row(&explain, [0], |row| row.get("detail"))?;
        if plan.starts_with("SCAN") {
            terminal::warn(format_args!(
                "no index serves column {column}, so each lookup reads the whole table; an index \
                 will save more than a filter"
            ));
        }
        Ok(Lookup {
            statement: self.connection.prepare(&sql)?,
            key_type: self.key_type,
        })
    }
}

pub struct Lookup<'a> {
    statement: Statement<'a>,
    key_type: KeyType,
}

impl Lookup<'_> {
    /// Fetches the key's row, and says whether there is one.
    pub fn finds(&mut self, key: &[u8]) -> Result<bool> {
        let value = match self.key_type {
            KeyType::Hex => ValueRef::Blob(key),
            KeyType::Int => ValueRef::Integer(i64::from_le_bytes(key.try_into()?)),
            _ => ValueRef::Text(key),
        };
        self.statement.exists([value]).context("a lookup failed")
    }
}

/// Quotes `name`, which must be among those that `sql` lists. SQLite itself would read an unknown
/// quoted name as a string.
fn choose(
    what: &str,
    name: &str,
    connection: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
) -> Result<String> {
    let mut select = connection.prepare(sql)?;
    let names: Vec<String> = select
        .query_map(parameters, |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    ensure!(
        names.iter().any(|known| known.eq_ignore_ascii_case(name)),
        "no {what} is called {name:?}; the {what}s are {names:?}"
    );
    Ok(format!("\"{}\"", name.replace('"', "\"\"")))
}
