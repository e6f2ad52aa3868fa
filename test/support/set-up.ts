import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const DROPPED_VARIABLES = [
  "GEMINI_API_KEY",
  "GOOGLE_API_KEY",
  "MUTSIEVE_MODEL",
  "MUTSIEVE_MODEL_URL",
  "MUTSIEVE_MODEL_KEY",
  "VIRTUAL_ENV",
  "CONDA_PREFIX",
  "WSL_DISTRO_NAME",
  "CI",
  "FORCE_COLOR",
  "PYTHONDONTWRITEBYTECODE",
  // Node parses these certificates at each start, and the command reaches only local servers.
  "NODE_EXTRA_CA_CERTS",
];

/** Gives the tests a cache of their own. The tools that mutsieve installs stay for the next run. */
export default function setUp() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "suite-")));
  const tools = fileURLToPath(new URL("../../.tools/installed", import.meta.url));
  for (const folder of [tools, join(scratch, "cache")]) mkdirSync(folder, { recursive: true });
  symlinkSync(tools, join(scratch, "cache", "tools"));
  process.env.TEST_SCRATCH = scratch;
  process.env.MUTSIEVE_CACHE_DIR = join(scratch, "cache");
  for (const name of DROPPED_VARIABLES) delete process.env[name];
  return () => rmSync(scratch, { recursive: true, force: true });
}
