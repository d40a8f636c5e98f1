//! Times the command on Parquet and on tables, beside the least that each job could cost.
//!
//! `cargo bench -p bloomwire-cli -- [ROWS]` reads ROWS integers, 1e8 by default, and a table of a
//! tenth as many rows. It needs GNU time, for the command's CPU time and peak memory.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use parquet::basic::Compression;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::Int64Type;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

const ROUNDS: usize = 3;
const GROUP: u64 = 1 << 20;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    mib: f64,
}

fn main() -> Result<()> {
    if std::env::args().any(|word| word == "--decode") {
        return decode(Path::new("ids.parquet"));
    }
    let given = std::env::args().find_map(|word| word.parse::<f64>().ok());
    let rows = given.unwrap_or(1e8) as u64;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let dir = folder.path();
    let (this, bloomwire) = (std::env::current_exe()?, env!("CARGO_BIN_EXE_bloomwire"));
    let bloomwire = Path::new(bloomwire);

    write_parquet(&dir.join("ids.parquet"), rows)?;
    println!("{rows} integers in Parquet, with Snappy; the target is at most 1.5 times decoding");
    race(
        dir,
        &[
            (&this, "--decode"),
            (bloomwire, "build ids.parquet --column id -o ids.bloom"),
            // What is left with no disk to wait for.
            (bloomwire, "build ids.parquet --column id -o -"),
            (
                bloomwire,
                "build ids.parquet --column id --hash mix64 -o ids.bloom",
            ),
        ],
    )?;
    let filter = fs::metadata(dir.join("ids.bloom"))?.len();
    println!("  the filter is {} MiB", filter >> 20);

    write_table(dir, rows / 10)?;
    measure(dir, bloomwire, "build users.txt -o users.bloom")?;
    println!(
        "{} rows of CSV, half stored; the target is at most 2 times",
        rows / 10
    );
    race(
        dir,
        &[
            (bloomwire, "query users.bloom orders.csv --column email"),
            (
                bloomwire,
                "query users.bloom orders.csv --column email --rows",
            ),
        ],
    )
}

/// Runs the jobs in turn, and shows each one's median beside the first's.
fn race(dir: &Path, jobs: &[(&Path, &str)]) -> Result<()> {
    let mut costs = vec![Vec::new(); jobs.len()];
    for _ in 0..ROUNDS {
        for ((program, arguments), costs) in jobs.iter().zip(&mut costs) {
            costs.push(measure(dir, program, arguments)?);
        }
    }
    let mut first = None;
    for ((_, arguments), mut costs) in jobs.iter().zip(costs) {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let cost = costs[ROUNDS / 2];
        let first = *first.get_or_insert(cost);
        println!(
            "  {arguments:58}{:6.2} s ({:.2} times){:6.2} s of CPU ({:.2} times){:5.0} MiB",
            cost.seconds,
            cost.seconds / first.seconds,
            cost.cpu_seconds,
            cost.cpu_seconds / first.cpu_seconds,
            cost.mib
        );
    }
    Ok(())
}

fn measure(dir: &Path, program: &Path, arguments: &str) -> Result<Cost> {
    let start = Instant::now();
    let status = Command::new("time")
        .args(["-f", "%U %S %M", "-o", "usage"])
        .arg(program)
        .args(arguments.split(' '))
        .current_dir(dir)
        .stdout(Stdio::null())
        .status()
        .context("this benchmark needs GNU time")?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "`{arguments}` failed");
    let usage = fs::read_to_string(dir.join("usage"))?;
    let usage = usage.split_whitespace().map(str::parse::<f64>);
    let usage = usage.collect::<Result<Vec<_>, _>>()?;
    let [user, system, kib] = usage[..].try_into()?;
    Ok(Cost {
        seconds,
        cpu_seconds: user + system,
        mib: kib / 1024.0,
    })
}

/// Distinct ids of 40 bits, in no order.
fn id(row: u64) -> u64 {
    row.wrapping_mul(0x9e_3779_b97f) % (1 << 40)
}

fn write_parquet(path: &Path, rows: u64) -> Result<()> {
    let schema = parse_message_type("message ids { optional int64 id; }")?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let out = File::create(path)?;
    let mut file = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
    for start in (0..rows).step_by(GROUP as usize) {
        let ids: Vec<_> = (start..rows.min(start + GROUP))
            .map(|row| id(row).cast_signed())
            .collect();
        let mut group = file.next_row_group()?;
        let mut column = group.next_column()?.context("no column")?;
        let present = vec![1; ids.len()];
        let writer = column.typed::<Int64Type>();
        writer.write_batch(&ids, Some(&present), None)?;
        column.close()?;
        group.close()?;
    }
    Ok(file.into_inner()?.sync_all()?)
}

/// Decodes the column, and does nothing with it.
fn decode(path: &Path) -> Result<()> {
    let file = SerializedFileReader::new(File::open(path)?)?;
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    for group in 0..file.num_row_groups() {
        let column = file.get_row_group(group)?.get_column_reader(0)?;
        let mut column = get_typed_column_reader::<Int64Type>(column);
        while column
            .read_records(1 << 14, Some(&mut levels), None, &mut values)?
            .0
            > 0
        {
            std::hint::black_box(&values);
            levels.clear();
            values.clear();
        }
    }
    Ok(())
}

fn write_table(dir: &Path, rows: u64) -> Result<()> {
    let create = |name| File::create(dir.join(name)).map(BufWriter::new);
    let (mut users, mut orders) = (create("users.txt")?, create("orders.csv")?);
    writeln!(orders, "order,email,name,total")?;
    for row in 0..rows {
        let email = format!("user{}@example.com", id(row));
        writeln!(
            orders,
            "{row},{email},\"Customer, no. {row}\",{}.99",
            row % 500
        )?;
        if id(row) >> 39 == 0 {
            writeln!(users, "{email}")?;
        }
    }
    users.flush()?;
    Ok(orders.flush()?)
}
