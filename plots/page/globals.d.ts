// The bundle that the page loads before page.js.
declare const vegaEmbed: typeof import("vega-embed").default;
