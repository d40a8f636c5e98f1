// Programs that make the planned filter. All of them write the same file.

import type { Kind } from "bloomwire";

import type { Solution } from "./solve.js";

const KEY = "ada@example.com";
const NUMBERS = ["keys", "rate", "bytes", "hashes"] as const;
const FLAGS = { keys: "-n", rate: "-p", bytes: "--bytes", hashes: "--hashes" };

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
  if (status >= 0) status = bloomwire_create(&filter, &geometry, NULL);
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
  --kind ${kind} ${given.map(([name, value]) => `${FLAGS[name]} ${value}`).join(" ")}

bloomwire query filter.bloom -q -e ${KEY} && echo maybe
`;

const javascript = (kind: Kind, given: Given): string => `import { Filter, plan } from "bloomwire";
import { save } from "bloomwire/node";

const geometry = plan({ kind: "${kind}", ${given.map(([name, value]) => `${name}: ${literal(value)}`).join(", ")} });
const filter = Filter.create(geometry);

filter.insert("${KEY}");
if (filter.contains("${KEY}")) {
  console.log("maybe"); // now ask the real data
}
await save(filter, "filter.bloom");
`;

const WRITERS = { Rust: rust, C: c, Command: command, JavaScript: javascript };
export type Language = keyof typeof WRITERS;
export const LANGUAGES = Object.keys(WRITERS) as Language[];

export function snippet(language: Language, { request, chosen }: Solution): string {
  const given = NUMBERS.flatMap((name): Given => (request[name] === undefined ? [] : [[name, request[name]]]));
  return WRITERS[language](chosen.kind, given);
}
