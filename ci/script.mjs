// A test's own script on the stand-in. It must run under `pinspike exec`.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";

export const url = process.env.PINSPIKE_MODEL_URL ?? assert.fail("run this under `pinspike exec`");

/**
 * @param {string} method
 * @param {string} path
 * @param {string} [body]
 * @returns {Promise<any>}
 */
export async function control(method, path, body) {
  const response = await fetch(`${url}/pinspike/${path}`, { method, body });
  assert.equal(response.status, 200, await response.clone().text());
  return response.json();
}

/**
 * Adds one turn, for a prompt that no other test uses.
 * @param {string} steps TOML, without the brackets.
 * @param {string} [settings] More of the turn's keys.
 */
export async function script(steps, settings = "") {
  const prompt = randomUUID();
  const { id } = await control("POST", "scripts", `[[turn]]\nwhen = "${prompt}"\nsteps = [${steps}]\n${settings}`);
  /** @returns {Promise<{ held: boolean, requests: { items: { role: string, text: string }[] }[] }>} */
  const progress = () => control("GET", `scripts/${id}`);
  return {
    prompt,
    progress,
    release: () => control("POST", `scripts/${id}/release`),
    remove: () => control("DELETE", `scripts/${id}`),
    /** @param {boolean} held */
    async untilHeld(held) {
      while ((await progress()).held !== held) await setTimeout(5);
    },
  };
}

/**
 * Demands that `text` came in several deltas.
 * @param {string[]} deltas
 * @param {string} text
 */
export function assertStreamed(deltas, text) {
  assert.equal(deltas.join(""), text);
  assert.ok(deltas.length > 1, `${text} came whole`);
}
