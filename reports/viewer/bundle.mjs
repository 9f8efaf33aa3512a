// Makes a page's script, for the binary to embed: node bundle.mjs ENTRY.js OUTPUT
// It is one classic script, since a page opened from file:// cannot import modules.
import { readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, transform } from "esbuild";

/** A style sheet is imported as its text, which the script then adds to the page. */
const stylesAsText = {
  name: "styles as text",
  setup({ onLoad }) {
    onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

/** The licence of each package in the script. Where there is a choice, it is the MIT licence. */
function licences(inputs) {
  const folders = inputs.flatMap(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => {
    const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name));
    const file = files.find((name) => name.includes("MIT")) ?? files[0];
    const text = readFileSync(join(folder, file), "utf8").replaceAll("\r", "").trim();
    return `/*\n${folder.replace(/.*node_modules\//, "")}\n\n${text}\n*/\n`;
  });
}

const [entry, output] = process.argv.slice(2);
const { outputFiles, metafile } = await build({
  entryPoints: [entry],
  bundle: true,
  minify: true,
  target: "es2022",
  loader: { ".html": "text" },
  plugins: [stylesAsText],
  legalComments: "eof",
  metafile: true,
  write: false,
});
// A browser drops carriage returns before it checks the script's hash.
const script = outputFiles[0].text.replaceAll("\r", "");
writeFileSync(`${output}.new`, script + licences(Object.keys(metafile.inputs)).join(""));
renameSync(`${output}.new`, output);
