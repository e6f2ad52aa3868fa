import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { TESTED_VERSIONS } from "../dist/workspace/tools.js";
import { makeEnvironment, REPOSITORY, run } from "../scripts/commands.mjs";

/** `killer` is a new test that kills `survivor`, for the rerun. */
export const PROJECTS = [
  {
    name: "inflection",
    version: "0.5.1",
    source: "inflection",
    tests: ".",
    needs: [],
    survivor: ["underscore", 'word.replace("XX-XX"'],
    killer:
      'from inflection import underscore\n\n\ndef test_dash():\n    assert underscore("a-b") == "a_b"\n',
  },
  {
    name: "itsdangerous",
    version: "2.2.0",
    source: "src",
    tests: "tests",
    needs: ["freezegun"],
    survivor: ["bytes_to_int|int_to_bytes", 'b"XX'],
    killer:
      'from itsdangerous.encoding import int_to_bytes\n\n\ndef test_x():\n    assert int_to_bytes(88) == b"X"\n',
  },
  {
    name: "tinydb",
    version: "4.8.2",
    source: "tinydb",
    tests: "tests",
    needs: ["pytest-cov", "pyyaml"],
    // With no write guard, a mutant makes this test create a folder at the root of the disk.
    unsafeTest: "tests/test_storages.py::test_json_invalid_directory",
    survivor: ["drop_table_", "write(None)"],
    killer:
      'def test_others_stay(db):\n    db.table("a").insert({"x": 1})\n    db.drop_table("a")\n    assert db.tables() == {"_default"}\n',
  },
];

export const SERVICE = {
  name: "orders",
  fixture: "fixtures/orders",
  source: "orders",
  needs: [
    ...["click==8.5.1", "fastapi==0.168.4", "httpx==0.29.0", "pydantic==2.14.4"],
    ...["pytest-asyncio==1.5.0", "sqlalchemy==2.1.10"],
  ],
};

/**
 * Nothing is tuned on those that are `heldOut`: run them only for a final figure.
 * mutmut runs the suite twice in one process, and `unrepeatableTests` pass only once.
 */
export const TIMED_PROJECTS = [
  ...PROJECTS,
  SERVICE,
  // Its suite is large, so only one module is mutated.
  {
    name: "marshmallow",
    version: "4.4.0",
    source: "src",
    only: "src/marshmallow/validate.py",
    needs: ["simplejson", "tzdata"],
    unrepeatableTests: [
      "tests/test_registry.py::test_serializer_class_registry_register_same_classname_different_module",
      "tests/test_registry.py::test_serializer_class_registry_override_if_same_classname_same_module",
      "tests/test_schema.py::test_class_registry_returns_schema_type",
    ],
  },
  { name: "cachetools", version: "8.0.5", source: "src", needs: [] },
  { name: "schedule", version: "1.2.2", source: "schedule", needs: ["pytz"] },
  {
    name: "humanize",
    version: "4.17.0",
    source: "src",
    needs: ["freezegun", "pytest-codspeed"],
    unrepeatableTests: [
      "tests/test_filesize.py::test_naturalsize",
      "tests/test_lists.py::test_natural_list",
    ],
  },
  { name: "iniconfig", version: "2.3.1", source: "src", needs: [] },
  {
    name: "semver",
    version: "3.0.4",
    source: "src",
    needs: ["pytest-cov"],
    unrepeatableTests: ["tests/test_pysemver-cli.py::test_should_process_parsed_cli_arguments"],
  },
  { name: "validators", version: "0.35.0", source: "src", needs: ["eth-hash[pycryptodome]"] },
  { name: "isodate", version: "0.7.2", source: "src", needs: [], heldOut: true },
  { name: "pathspec", version: "0.12.1", source: "pathspec", needs: [], heldOut: true },
  { name: "jmespath", version: "1.0.1", source: "jmespath", needs: [], heldOut: true },
];

/** Too large to be timed beside mutmut. */
export const LARGER_PROJECTS = [
  { name: "sqlparse", version: "0.5.5", needs: [] },
  { name: "toolz", version: "1.1.0", needs: [] },
];

/** The ranking rules were not fitted to these. Their tests are not run. */
export const APPLICATIONS = [
  { name: "django-newsletter", version: "1.2.1" },
  { name: "django-organizations", version: "2.7.0" },
  { name: "flaskbb", version: "2.0.2" },
];

/** The search for witnesses was not built with these in view. `run` has the arguments of that verb. */
export const UNSEEN_PROJECTS = [
  {
    name: "django-registration",
    version: "5.2.1",
    needs: ["pytest-django"],
    run: ["--sample", "120", "--", "--ds=tests.test_settings", "--nomigrations"],
  },
  {
    name: "flask-login",
    version: "0.6.3",
    needs: ["asgiref", "semantic-version"],
    run: ["--sample", "120"],
  },
  { name: "geographiclib", version: "2.1", needs: [], run: ["--sample", "80"] },
];

const BARE_PYTHON = join(REPOSITORY, ".tools/bare/bin/python");

/** Returns the path of the release's archive. */
async function download({ name, version }, folder, choice) {
  const downloads = join(folder, `${name}-download`);
  const flags = ["--no-deps", choice, name, "-d", downloads];
  await run([BARE_PYTHON, "-m", "pip", "download", ...flags, `${name}==${version}`]);
  return join(downloads, readdirSync(downloads)[0]);
}

/** The files of a release's wheel, with nothing installed. */
export async function unpackWheel(project, folder) {
  const root = join(folder, project.name);
  const wheel = await download(project, folder, "--only-binary");
  await run([BARE_PYTHON, "-m", "zipfile", "--extract", wheel, root]);
  return root;
}

/** A release's source, installed editable in its own .venv with the newest tested mutmut. */
export async function checkOut({ name, version, fixture, needs }, folder) {
  const root = join(folder, name);
  mkdirSync(root, { recursive: true });
  if (fixture) cpSync(join(REPOSITORY, fixture), root, { recursive: true });
  else {
    const archive = await download({ name, version }, folder, "--no-binary");
    await run(["tar", "xf", archive, "-C", root, "--strip-components=1"]);
  }
  await makeEnvironment(join(root, ".venv"), [
    "-e",
    root,
    `mutmut==${TESTED_VERSIONS.mutmut}`,
    ...needs,
  ]);
  return root;
}
