/** A file that ships in the package, by its path under `src/`. The bundled command is as deep. */
export function packageFile(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}
