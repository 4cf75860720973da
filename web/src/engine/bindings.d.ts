// What wasm-bindgen makes of web/engine. It is stated here so that types can be checked without a build of the engine.

export function initSync(options: { module: WebAssembly.Module }): void;
export function answer(request: string): void;
