// Programs that make the planned filter. All of them write the same file.

import type { Plan } from "./solve.js";

const [KEY, OTHER] = ["ada@example.com", "bob@example.com"];
const KEYS = `"${KEY}", "${OTHER}"`;
const DAY = 86_400_000;
/** Each number's name in Rust and C, and its flag. */
const NUMBERS = {
  keys: ["keys", "-n"],
  rate: ["rate", "-p"],
  bytes: ["bytes", "--bytes"],
  hashes: ["hashes", "--hashes"],
  maxKeys: ["max_keys", "--max-keys"],
} as const;

/** What a snippet must do. */
interface Job {
  design: Plan["design"];
  rate: number;
  given: [name: keyof typeof NUMBERS, value: number][];
  /** Whether the filter must be asked to count its keys. */
  removable: boolean;
  /** Whether the snippet shows a removal. */
  removes: boolean;
  /** A bare payload's length. */
  bytes: number;
}

/** A program's lines. One that is false is left out. */
function lines(...all: (string | false)[]): string {
  return `${all.filter((line) => line !== false).join("\n")}\n`;
}

/** `1_000_000`, for Rust and JavaScript. */
function literal(value: number): string {
  return value >= 10_000 ? value.toLocaleString("en-US").replaceAll(",", "_") : String(value);
}

function rust({ design, rate, given, removable, removes }: Job): string {
  const [fixed, bare] = [design === "static", design === "bare"];
  const create = [
    "    let geometry = Sizing::new()",
    !bare && `        .kind(Kind::${design.replace(/^./, (letter) => letter.toUpperCase())})`,
    ...given.map(([name, value]) => `        .${NUMBERS[name][0]}(${literal(value)})`),
    removable && "        .removable(true)",
    bare ? "        .plan_bare()?;" : "        .plan()?;",
    "    let mut filter = Filter::create(geometry, Hasher::default())?;",
  ];
  return lines(
    `use bloomwire::{${fixed ? "Builder, Hasher" : `Filter, Hasher, ${bare ? "" : "Kind, "}Sizing`}};`,
    "",
    "fn main() -> Result<(), Box<dyn std::error::Error>> {",
    ...(fixed ? [`    let mut builder = Builder::new(${rate}, Hasher::default())?;`] : create),
    design === "timed" && "    filter.start_wall_clock(std::time::Duration::from_secs(24 * 60 * 60))?;",
    "",
    `    for key in [${KEYS}] { // your keys`,
    `        ${fixed ? "builder" : "filter"}.insert(key)?;`,
    "    }",
    fixed && "    let filter = builder.build()?;",
    removes && `    filter.remove("${OTHER}")?;`,
    "",
    `    if filter.contains("${KEY}") {`,
    '        println!("maybe"); // now ask the real data',
    "    }",
    bare ? '    Ok(std::fs::write("packet.bin", filter.bare()?)?)' : '    Ok(filter.save("filter.bloom")?)',
    "}",
  );
}

function c({ design, rate, given, removable, removes, bytes }: Job): string {
  const [fixed, bare] = [design === "static", design === "bare"];
  const then = (call: string): string => `  if (status >= 0) status = bloomwire_${call};`;
  const create = [
    "  bloomwire_sizing sizing = BLOOMWIRE_SIZING_INIT;",
    !bare && `  sizing.kind = BLOOMWIRE_KIND_${design.toUpperCase()};`,
    ...given.map(([name, value]) => `  sizing.${NUMBERS[name][0]} = ${value};`),
    removable && "  sizing.removable = 1;",
    "  bloomwire_geometry geometry;",
    `  bloomwire_status status = bloomwire_${bare ? "plan_bare" : "solve"}(&sizing, &geometry);`,
    then("create(&filter, &geometry, NULL)"),
  ];
  const send = [
    `  static unsigned char packet[${bytes}];`,
    then("write_bare(&filter, packet, sizeof packet)"),
    '  FILE *link = status >= 0 ? fopen("packet.bin", "wb") : NULL;',
    "  if (status >= 0 && (!link || !fwrite(packet, sizeof packet, 1, link) || fclose(link)))",
    "    status = BLOOMWIRE_ERROR_IO;",
  ];
  return lines(
    "#include <bloomwire.h>",
    "#include <stdio.h>",
    "#include <string.h>",
    "",
    "int main(void) {",
    "  bloomwire_filter filter = {{0}};",
    ...(fixed ? ["  bloomwire_builder builder;", `  bloomwire_status status = bloomwire_builder_create(&builder, ${rate}, NULL);`] : create),
    design === "timed" && `${then(`start_wall_clock(&filter, ${DAY})`)} // 24 hours`,
    "",
    `  const char *keys[] = {${KEYS}}; // your keys`,
    "  for (size_t i = 0; i < sizeof keys / sizeof *keys && status >= 0; i++)",
    `    status = bloomwire_${fixed ? "builder_insert(&builder" : "insert(&filter"}, keys[i], strlen(keys[i]));`,
    fixed && then("builder_build(&builder, &filter)"),
    fixed && "  bloomwire_builder_free(&builder);",
    removes && then("remove(&filter, keys[1], strlen(keys[1]))"),
    "",
    then("contains(&filter, keys[0], strlen(keys[0]))"),
    '  if (status == BLOOMWIRE_MAYBE) puts("maybe"); // now ask the real data',
    ...(bare ? send : [then('save(&filter, "filter.bloom")')]),
    '  if (status < 0) fprintf(stderr, "%s\\n", bloomwire_strerror(status));',
    "  bloomwire_free(&filter);",
    "  return status < 0;",
    "}",
  );
}

function command({ design, given, removable, removes }: Job): string {
  const kind = design === "bare" ? "--bare" : design === "timed" ? "--for 24h" : `--kind ${design}${removable ? " --removable" : ""}`;
  return lines(
    `printf '%s\\n' ${KEY} ${OTHER} > keys.txt # your keys`,
    "bloomwire build keys.txt -o filter.bloom \\",
    `  ${kind} ${given.map(([name, value]) => `${NUMBERS[name][1]} ${value}`).join(" ")}`,
    removes && `bloomwire remove filter.bloom -e ${OTHER}`,
    design === "bare" && "bloomwire bare write filter.bloom -o packet.bin",
    "",
    `bloomwire query filter.bloom -q -e ${KEY} && echo maybe`,
  );
}

function javascript({ design, rate, given, removable, removes }: Job): string {
  const [fixed, bare] = [design === "static", design === "bare"];
  const sizing = [bare ? "bare: true" : `kind: "${design}"`, ...given.map(([name, value]) => `${name}: ${literal(value)}`), ...(removable ? ["removable: true"] : [])];
  return lines(
    `import { Filter${fixed ? "" : ", plan"} } from "bloomwire";`,
    bare ? 'import { writeFile } from "node:fs/promises";' : 'import { save } from "bloomwire/node";',
    "",
    `const keys = [${KEYS}]; // your keys`,
    !fixed && `const geometry = plan({ ${sizing.join(", ")} });`,
    `const filter = Filter.${fixed ? `buildStatic(keys, ${rate})` : "create(geometry)"};`,
    design === "timed" && `filter.startWallClock(${literal(DAY)}); // 24 hours`,
    !fixed && "filter.insertBatch(keys);",
    removes && `filter.remove("${OTHER}");`,
    "",
    `if (filter.contains("${KEY}")) {`,
    '  console.log("maybe"); // now ask the real data',
    "}",
    bare ? 'await writeFile("packet.bin", filter.bare());' : 'await save(filter, "filter.bloom");',
  );
}

const WRITERS = { Rust: rust, C: c, Command: command, JavaScript: javascript };
export type Language = keyof typeof WRITERS;
export const LANGUAGES = Object.keys(WRITERS) as Language[];

export function snippet(language: Language, { design, request, geometry: { rate }, bytes }: Plan): string {
  // A static filter takes its size from its keys, and an elastic one needs none.
  const stated = design === "static" ? { rate } : design === "elastic" ? { ...request, keys: undefined } : request;
  const given = Object.entries(stated).filter(([name, value]) => name in NUMBERS && value !== undefined) as Job["given"];
  const removable = request.removable === true;
  return WRITERS[language]({ design, rate, given, removable, removes: removable || design === "cuckoo" || design === "counting", bytes });
}
