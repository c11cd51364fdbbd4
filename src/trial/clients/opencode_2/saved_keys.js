// A run has an empty database in memory, since one on the user's would also run their schedules.
// This plugin copies the API keys that they have saved. It leaves a login through the browser
// alone, because renewing a copy of that could end the user's own.
import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

function savedLogins() {
  const path = join(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode/opencode.db");
  if (!existsSync(path)) return [];
  using database = new Database(path, { readonly: true });
  const rows = database.query("SELECT integration_id, value FROM credential ORDER BY active, time_created").all();
  // Of a provider's logins, the last is the one in use.
  return new Map(rows.map((row) => [row.integration_id, JSON.parse(row.value)]));
}

export default {
  id: "saved-keys",
  async setup({ session, integration }) {
    const logins = savedLogins();
    await session.hook("prompt", async () => {
      for (const [integrationID, { type, key, metadata }] of logins) {
        // A key may belong to a provider that only the user's own plugins know.
        if (type === "key") await integration.connect.key({ integrationID, key, answer: metadata }).catch(() => {});
      }
    });
  },
};
