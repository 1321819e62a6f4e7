// What a test gets from `pinspike exec`.
import assert from "node:assert/strict";

function variable(name: string): string {
  return process.env[name] ?? assert.fail("run this under `pinspike exec`");
}

export const modelUrl = variable("PINSPIKE_MODEL_URL");
export const release = variable("PINSPIKE_RELEASE");
export const workspace = variable("PINSPIKE_WORKSPACE");

/** Scripts the model's answer to `prompt`. `steps` is a TOML array. */
export async function when(prompt: string, steps: string): Promise<void> {
  const body = `[[turn]]\nwhen = ${JSON.stringify(prompt)}\nsteps = ${steps}`;
  const response = await fetch(`${modelUrl}/pinspike/scripts`, { method: "POST", body });
  assert.ok(response.ok, await response.text());
}
