import { plan } from "bloomwire";
import type { VNode } from "preact";

import { showRate } from "../show.js";
import { Section } from "./controls.js";

export function Mistakes(): VNode {
  const doubled = showRate(plan({ keys: 1e6, rate: 0.01 }).rateAt(2e6), 2);
  return (
    <Section id="mistakes" title="Three usual mistakes" lead="None of them raises an error. The filter just stops earning its memory, or is trusted too far.">
      <div class="mistakes">
        <article>
          <h3>Overfilling</h3>
          <p>
            A filter planned for 1% gives about {doubled} at twice its capacity, and it cannot be enlarged without the keys. Plan for
            growth, or take the elastic kind. <code>bloomwire info</code> says when a file is overfull.
          </p>
        </article>
        <article>
          <h3>Weak hashes</h3>
          <p>
            The sums assume that keys land anywhere. An ID or a short checksum used as the hash piles them onto the same bits. Pass
            it in as a key, to be hashed properly. If strangers choose the keys, add a secret.
          </p>
        </article>
        <article>
          <h3>Taking “maybe” for “yes”</h3>
          <p>
            Only “absent” is certain. If one lookup in a thousand is for a stored key, a 1% filter is wrong ten times for each
            “maybe” that is right. Use it to skip work, and check the rest against the real data.
          </p>
        </article>
      </div>
    </Section>
  );
}
