// Programs that make the planned filter. All of them write the same file.

import type { Kind } from "bloomwire";

import type { Solution } from "./solve.js";

const KEY = "ada@example.com";
const NUMBERS = ["keys", "rate", "bytes", "hashes"] as const;
const FLAGS = { keys: "-n", rate: "-p", bytes: "--bytes", hashes: "--hashes" };

const DAY = 86_400_000;

type Given = [name: (typeof NUMBERS)[number], value: number][];

/** `1_000_000`, for Rust and JavaScript. */
function literal(value: number): string {
  return value >= 10_000 ? value.toLocaleString("en-US").replaceAll(",", "_") : String(value);
}

const rust = (kind: Kind, given: Given): string => `use bloomwire::{Error, Filter, Hasher, Kind, Sizing};

fn main() -> Result<(), Error> {
    let geometry = Sizing::new()
        .kind(Kind::${kind.replace(/^./, (letter) => letter.toUpperCase())})
${given.map(([name, value]) => `        .${name}(${literal(value)})`).join("\n")}
        .plan()?;
    let mut filter = Filter::create(geometry, Hasher::default())?;
${kind === "timed" ? `    filter.start_wall_clock(std::time::Duration::from_secs(24 * 60 * 60))?;
` : ""}
    filter.insert("${KEY}")?;
    if filter.contains("${KEY}") {
        println!("maybe"); // now ask the real data
    }
    filter.save("filter.bloom")
}
`;

const c = (kind: Kind, given: Given): string => `#include <bloomwire.h>
#include <stdio.h>

int main(void) {
  bloomwire_sizing sizing = BLOOMWIRE_SIZING_INIT;
  sizing.kind = BLOOMWIRE_KIND_${kind.toUpperCase()};
${given.map(([name, value]) => `  sizing.${name} = ${value};`).join("\n")}

  const char key[] = "${KEY}";
  bloomwire_geometry geometry;
  bloomwire_filter filter = {{0}};
  bloomwire_status status = bloomwire_solve(&sizing, &geometry);
  if (status >= 0) status = bloomwire_create(&filter, &geometry, NULL);${kind === "timed" ? `
  if (status >= 0) status = bloomwire_start_wall_clock(&filter, ${DAY}); // 24 hours` : ""}
  if (status >= 0) status = bloomwire_insert(&filter, key, sizeof key - 1);
  if (status >= 0) status = bloomwire_contains(&filter, key, sizeof key - 1);
  if (status == BLOOMWIRE_MAYBE) puts("maybe"); // now ask the real data
  if (status >= 0) status = bloomwire_save(&filter, "filter.bloom");
  if (status < 0) fprintf(stderr, "%s\\n", bloomwire_strerror(status));
  bloomwire_free(&filter);
  return status < 0;
}
`;

const command = (kind: Kind, given: Given): string => `# keys.txt has one key on each line.
bloomwire build keys.txt -o filter.bloom \\
  --kind ${kind === "timed" ? "window --for 24h" : kind} ${given.map(([name, value]) => `${FLAGS[name]} ${value}`).join(" ")}

bloomwire query filter.bloom -q -e ${KEY} && echo maybe
`;

const javascript = (kind: Kind, given: Given): string => `import { Filter, plan } from "bloomwire";
import { save } from "bloomwire/node";

const geometry = plan({ kind: "${kind}", ${given.map(([name, value]) => `${name}: ${literal(value)}`).join(", ")} });
const filter = Filter.create(geometry);
${kind === "timed" ? `filter.startWallClock(${literal(DAY)}); // 24 hours\n` : ""}
filter.insert("${KEY}");
if (filter.contains("${KEY}")) {
  console.log("maybe"); // now ask the real data
}
await save(filter, "filter.bloom");
`;

const WRITERS = { Rust: rust, C: c, Command: command, JavaScript: javascript };
export type Language = keyof typeof WRITERS;
export const LANGUAGES = Object.keys(WRITERS) as Language[];

/** A static filter takes its size from its keys, and so needs only the rate. */
const STATIC_WRITERS: Record<Language, (rate: number) => string> = {
  Rust: (rate) => `use bloomwire::{Builder, Error, Hasher};

fn main() -> Result<(), Error> {
    let mut builder = Builder::new(${rate}, Hasher::default())?;
    builder.insert("${KEY}")?; // and all the other keys
    let filter = builder.build()?;

    if filter.contains("${KEY}") {
        println!("maybe"); // now ask the real data
    }
    filter.save("filter.bloom")
}
`,
  C: (rate) => `#include <bloomwire.h>
#include <stdio.h>

int main(void) {
  const char key[] = "${KEY}";
  bloomwire_builder builder;
  bloomwire_filter filter = {{0}};
  bloomwire_status status = bloomwire_builder_create(&builder, ${rate}, NULL);
  if (status >= 0) status = bloomwire_builder_insert(&builder, key, sizeof key - 1);
  if (status >= 0) status = bloomwire_builder_build(&builder, &filter);
  bloomwire_builder_free(&builder);

  if (status >= 0) status = bloomwire_contains(&filter, key, sizeof key - 1);
  if (status == BLOOMWIRE_MAYBE) puts("maybe"); // now ask the real data
  if (status >= 0) status = bloomwire_save(&filter, "filter.bloom");
  if (status < 0) fprintf(stderr, "%s\\n", bloomwire_strerror(status));
  bloomwire_free(&filter);
  return status < 0;
}
`,
  Command: (rate) => command("static", [["rate", rate]]),
  JavaScript: (rate) => `import { Filter } from "bloomwire";
import { save } from "bloomwire/node";

const filter = Filter.buildStatic(["${KEY}"], ${rate});

if (filter.contains("${KEY}")) {
  console.log("maybe"); // now ask the real data
}
await save(filter, "filter.bloom");
`,
};

export function snippet(language: Language, { request, chosen }: Solution): string {
  if (chosen.kind === "static") return STATIC_WRITERS[language](chosen.rate);
  const given = NUMBERS.flatMap((name): Given => (request[name] === undefined ? [] : [[name, request[name]]]));
  return WRITERS[language](chosen.kind, given);
}
