/** A file that ships in the package, by its path under `src/`. It works from dist/bin too. */
export function packageFile(path: string): URL {
  return new URL(`../${path}`, import.meta.url);
}
