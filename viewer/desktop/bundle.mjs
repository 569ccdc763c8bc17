// Bundles src, and the fonts that it names, into build. scripts/page runs it.
import { existsSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

process.chdir(dirname(fileURLToPath(import.meta.url)));
const read = (path) => readFileSync(path, "utf8");
const modules = "../node_modules";
const target = ["chrome120", "firefox121", "safari17"];

// A browser fetches a face only when text needs it. The families get a prefix, so that "custom" can name an installed one.
function fontFaces() {
  const face = (family, weight, file, range) =>
    `@font-face{font-family:"lt-${family}";font-weight:${weight};font-display:swap;src:url(${file});unicode-range:${range}}`;
  const faces = [
    face(
      "nerd",
      "100 900",
      `${modules}/@azurity/pure-nerd-font/PureNerdFont.woff2`,
      "U+23FB-23FE,U+2B58,U+E000-F8FF,U+F0000-F1FFF",
    ),
  ];
  for (const id of Object.keys(JSON.parse(read("src/fonts.json")))) {
    for (const [subset, range] of Object.entries(JSON.parse(read(`${modules}/@fontsource/${id}/unicode.json`)))) {
      for (const weight of [400, 700]) {
        const file = `${modules}/@fontsource/${id}/files/${id}-${subset}-${weight}-normal.woff2`;
        if (existsSync(file)) faces.push(face(id, weight, file, range));
      }
    }
  }
  return faces.join("\n");
}

function licences(inputs) {
  const packages = new Set(inputs.map((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1]).filter(Boolean));
  return [...packages]
    .toSorted()
    .map((name) => {
      const { version, license } = JSON.parse(read(`${modules}/${name}/package.json`));
      const file = readdirSync(`${modules}/${name}`).find((entry) => /^licen[cs]e/i.test(entry));
      return `== ${name} ${version} (${license})\n\n${file ? read(`${modules}/${name}/${file}`) : ""}`;
    })
    .join("\n");
}

const fonts = {
  name: "fonts",
  setup(bundler) {
    bundler.onResolve({ filter: /^font-faces$/ }, ({ path }) => ({ path, namespace: "fonts" }));
    bundler.onLoad({ filter: /^/, namespace: "fonts" }, () => ({
      contents: fontFaces(),
      loader: "css",
      resolveDir: process.cwd(),
    }));
  },
};

const { outputFiles, metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: ["src/main.tsx", "src/style/page.css"],
  outdir: "build",
  publicPath: "/desktop",
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  loader: { ".woff2": "file" },
  plugins: [fonts],
  format: "esm",
  target,
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  write: false,
});

// It stands in the page itself, ahead of all that must be fetched.
const catcher = await build({
  absWorkingDir: process.cwd(),
  entryPoints: ["src/early-keys/catch.ts"],
  format: "iife",
  target,
  bundle: true,
  minify: true,
  write: false,
});

const outputOf = (entry) => Object.keys(metafile.outputs).find((path) => metafile.outputs[path].entryPoint === entry);
const withImports = (path) => [
  path,
  ...metafile.outputs[path].imports.filter((i) => i.kind === "import-statement").map((i) => i.path),
];
const url = (path) => `/desktop/${basename(path)}`;
const early = new Set(["src/main.tsx", "src/terminal/tab.tsx"].map(outputOf).flatMap(withImports).map(url));
const head = [
  `<script>${catcher.outputFiles[0].text.trim()}</script>`,
  `<link rel="stylesheet" href="${url(outputOf("src/style/page.css"))}">`,
  `<script type="module" src="${url(outputOf("src/main.tsx"))}"></script>`,
  ...[...early].map((href) => `<link rel="modulepreload" href="${href}">`),
];

const files = new Map();
for (const { path, contents } of [
  ...outputFiles,
  { path: "licences.txt", contents: licences(Object.keys(metafile.inputs)) },
]) {
  if (path.endsWith(".woff2")) files.set(basename(path), contents);
  else files.set(`${basename(path)}.gz`, gzipSync(contents, { level: 9 }));
}
files.set(
  "index.html",
  read("src/index.html").replace("<!-- head -->", () => head.join("\n")),
);

// A compiler may be embedding the folder meanwhile, so it never holds half a file or lacks one that the page names.
for (const [name, contents] of files) {
  writeFileSync("build/.next", contents);
  renameSync("build/.next", `build/${name}`);
}
for (const name of readdirSync("build")) {
  if (!files.has(name) && name !== "placeholder.txt") rmSync(`build/${name}`);
}
