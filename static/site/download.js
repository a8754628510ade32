/**
 * A site's large files are gzipped in advance, since a plain host does not compress.
 * @param {string} url
 * @param {(bytes: number) => void} [onProgress] Hears the size of each piece that comes.
 */
export async function download(url, onProgress) {
  const { ok, status, body } = await fetch(url);
  if (!(ok && body)) throw new Error(`${url} gave ${status}`);
  const counter = new TransformStream({
    transform(piece, output) {
      onProgress?.(piece.length);
      output.enqueue(piece);
    },
  });
  const unzipped = body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(unzipped).arrayBuffer();
}
