// The bundle that the page loads before its own scripts.
declare const vegaEmbed: typeof import("vega-embed").default;
