// Starts the Chromium that is installed on this machine.
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launchChromium() {
  const executablePath = execSync("command -v chromium || command -v google-chrome", { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath });
}
