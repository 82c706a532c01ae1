// An example port in JavaScript: five operations, and the protocol at the end.
// Check it with: refimpl check --command "node specs/ports/port.js"

const sum = (values) => values.reduce((a, b) => a + b, 0);
const range = (n) => [...Array(n).keys()];
const floats = (shape, data) => ({ dtype: "float64", shape, data });
const integers = (shape, data) => ({ dtype: "int32", shape, data });

const operations = {
  information_gain({ left, right }) {
    const xlogx = (x) => (x > 0 ? x * Math.log(x) : 0);
    const cost = (counts) => xlogx(sum(counts)) - sum(counts.map(xlogx)); // |S| H(S)
    const both = left.data.map((count, k) => count + right.data[k]);
    return floats([], [(cost(both) - cost(left.data) - cost(right.data)) / (sum(both) || 1)]);
  },

  coherency({ node, right, window }) {
    const [H, W] = node.shape, r = window.data[0], half = (r - 1) / 2;
    const shares = range(H * W).map((p) => {
      const row = Math.floor(p / W), column = p % W;
      let same = 0;
      for (let y = Math.max(row - half, 0); y <= Math.min(row + half, H - 1); y++)
        for (let x = Math.max(column - half, 0); x <= Math.min(column + half, W - 1); x++)
          if (node.data[y * W + x] && right.data[y * W + x] === right.data[p]) same++;
      return node.data[p] ? same / (r * r) : 0;
    });
    return floats([H, W], shares);
  },

  split_score({ gain, coherencies, weight }) {
    const mean = sum(coherencies.data) / coherencies.data.length, lambda = weight.data[0];
    return floats([], [lambda === Infinity ? mean : gain.data[0] + lambda * mean]);
  },

  route({ image, children, kind, first, second, bias, threshold }) {
    const [H, W, C] = image.shape, [T, M] = kind.shape;
    const clamp = (x, size) => Math.min(Math.max(x, 0), size - 1);
    const leaf = (t, p) => {
      for (let node = 0; ; ) {
        const n = t * M + node;
        if (children.data[2 * n] === node) return node;
        const [a, b] = [first, second].map((probe) => {
          const [dy, dx, channel] = probe.data.slice(3 * n, 3 * n + 3);
          const y = clamp(Math.floor(p / W) + dy, H), x = clamp((p % W) + dx, W);
          return image.data[(y * W + x) * C + channel];
        });
        const responses = [a, a + b, a - b, Math.abs(a - b), Math.abs(a - bias.data[n])];
        node = children.data[2 * n + (responses[kind.data[n]] >= threshold.data[n])];
      }
    };
    return integers([T, H, W], range(T).flatMap((t) => range(H * W).map((p) => leaf(t, p))));
  },

  clusters({ bonds, labels, bond_draws }) {
    const [N] = labels.shape, parent = range(N);
    const root = (i) => (parent[i] === i ? i : root(parent[i]));
    for (const i of range(N))
      for (const j of range(i))
        if (labels.data[i] === labels.data[j] && bond_draws.data[i * N + j] < bonds.data[i * N + j])
          parent[root(j)] = root(i);
    return integers([N], range(N).map(root));
  },
};

const spelled = (_, x) => (typeof x === "number" && !Number.isFinite(x) ? String(x) : x);
const say = (message) => console.log(JSON.stringify(message, spelled));

say({ protocol: 1, operations: Object.keys(operations) });
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  for (const array of Object.values(request.arguments)) array.data = array.data.map(Number);
  try {
    say({ id: request.id, result: operations[request.operation](request.arguments) });
  } catch (error) {
    say({ id: request.id, error: String(error) });
  }
});
