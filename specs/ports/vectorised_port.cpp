// An example port in C++: the hot operations, with vectors of eight floats, tiles and lanes.
// It began as the starter, and needs the starter's protocol.hpp:
//
//     refimpl starter cpp -o fast
//     g++ -std=c++17 -O3 -march=native -I fast specs/ports/vectorised_port.cpp -o fast/port
//     refimpl check --command fast/port --bench

#include <algorithm>
#include <cmath>
#include <numeric>

#include "protocol.hpp"

using Floats = Array<float>;
using Ints = Array<std::int32_t>;
using Mask = Array<Bool>;

constexpr Int LANES = 8, BLOCK = 256;
using Vector = float __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));

const Vector& at(const float* values) { return *reinterpret_cast<const Vector*>(values); }
Vector& at(float* values) { return *reinterpret_cast<Vector*>(values); }

// to += factor * from
void add(float* to, const float* from, Int n, float factor = 1) {
  Int i = 0;
  for (; i + LANES <= n; i += LANES) at(to + i) += factor * at(from + i);
  for (; i < n; i++) to[i] += factor * from[i];
}

// In halves, and then in lanes, so that no total takes many small terms.
float total(const float* values, Int n) {
  if (n > BLOCK) return total(values, n / 2) + total(values + n / 2, n - n / 2);
  Vector lanes = {};
  float sum = 0;
  Int i = 0;
  for (; i + LANES <= n; i += LANES) lanes += at(values + i);
  for (; i < n; i++) sum += values[i];
  for (Int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  return sum;
}
float total(const std::vector<float>& values) { return total(values.data(), values.size()); }

// The sum of n rows of K values, a block at a time.
std::vector<float> row_total(const float* rows, Int n, Int K) {
  std::vector<float> sum(K), block(K);
  for (Int start = 0; start < n; start += BLOCK) {
    std::fill(block.begin(), block.end(), 0.f);
    for (Int i = start; i < std::min(start + BLOCK, n); i++) add(block.data(), rows + i * K, K);
    add(sum.data(), block.data(), K);
  }
  return sum;
}

Floats normalised(Floats weights) {
  Int K = weights.shape.back();
  for (Int start = 0; start < weights.size(); start += K) {
    float* row = &weights[start];
    float sum = total(row, K);
    for (Int k = 0; k < K; k++) row[k] = sum > 0 ? row[k] / sum : 1.f / K;
  }
  return weights;
}

// The forest

template <class T>
T respond(int kind, T a, T b, T bias) {
  T responses[] = {a, a + b, a - b, std::abs(a - b), std::abs(a - bias)};
  return responses[kind];
}

Mask goes_right(const Floats& response, const Floats& threshold) {
  Mask right(response.shape);
  Int i = 0;
  for (; i + LANES <= right.size(); i += LANES) {
    auto passes = at(&response[i]) >= at(&threshold[i]);
    for (Int lane = 0; lane < LANES; lane++) right[i + lane] = passes[lane] & 1;
  }
  for (; i < right.size(); i++) right[i] = response[i] >= threshold[i];
  return right;
}

Floats split_response(const Ints& kind, const Floats& a, const Floats& b, const Floats& bias) {
  Floats result(a.shape);
  for (Int i = 0; i < a.size(); i++) result[i] = respond(kind[i], a[i], b[i], bias[i]);
  return result;
}

float information_gain(const Floats& left, const Floats& right) {
  std::vector<float> both(left.data);
  add(both.data(), right.data.data(), right.size());
  auto cost = [](std::vector<float> counts) {  // |S| H(S)
    float size = total(counts);
    for (float& count : counts) count = count > 0 ? count * std::log(size / count) : 0;
    return total(counts);
  };
  return (cost(both) - cost(left.data) - cost(right.data)) / std::max(total(both), 1.f);
}

// Eight pixels of a row descend together, so that their loads overlap.
Ints route(const Floats& image, const Ints& children, const Ints& kind, const Ints& first,
           const Ints& second, const Floats& bias, const Floats& threshold) {
  Int H = image.shape[0], W = image.shape[1], C = image.shape[2], M = kind.shape[1];
  Ints reached({kind.shape[0], H, W});
  auto read = [&](const std::int32_t* probe, Int y, Int x) {
    y = std::clamp<Int>(y + probe[0], 0, H - 1), x = std::clamp<Int>(x + probe[1], 0, W - 1);
    return image[(y * W + x) * C + probe[2]];
  };
  for (Int t = 0; t < kind.shape[0]; t++)
    for (Int y = 0; y < H; y++)
      for (Int left = 0; left < W; left += LANES) {
        std::int32_t node[LANES] = {};
        Int lanes = std::min(LANES, W - left);
        for (bool moving = true; moving;) {
          moving = false;
          for (Int lane = 0; lane < lanes; lane++) {
            Int m = t * M + node[lane], x = left + lane;
            float a = read(&first[3 * m], y, x), b = read(&second[3 * m], y, x);
            auto child = children[2 * m + (respond(kind[m], a, b, bias[m]) >= threshold[m])];
            moving |= child != node[lane];
            node[lane] = child;
          }
        }
        std::copy_n(node, lanes, &reached(t, y, left));
      }
  return reached;
}

Floats forest_average(const Floats& tables, const Ints& leaves) {
  Int T = tables.shape[0], K = tables.shape[2], N = leaves.shape[1];
  Floats mean({N, K});
  for (Int i = 0; i < N; i++)
    for (Int t = 0; t < T; t++) add(&mean(i, 0), &tables(t, leaves(t, i), 0), K, 1.f / T);
  return mean;
}

// SCRF

// The sums of (H, W, K) over each pixel's window: whole rows at a time, down and then across.
std::vector<float> window_sums(const std::vector<float>& values, Int H, Int W, Int K, Int window) {
  Int half = window / 2, row = W * K;
  std::vector<float> sums(values.size()), column(row);
  for (Int y = 0; y < H; y++) {
    std::fill(column.begin(), column.end(), 0.f);
    for (Int v = std::max<Int>(y - half, 0); v <= std::min(y + half, H - 1); v++)
      add(column.data(), &values[v * row], row);
    for (Int dx = -std::min(half, W - 1); dx <= std::min(half, W - 1); dx++)
      add(&sums[y * row + std::max<Int>(-dx, 0) * K], &column[std::max<Int>(dx, 0) * K],
          (W - std::abs(dx)) * K);
  }
  return sums;
}

Floats coherency(const Mask& node, const Mask& right, Int window) {
  std::vector<float> sides(2 * node.size());
  for (Int p = 0; p < node.size(); p++) sides[2 * p + right[p]] = node[p];
  sides = window_sums(sides, node.shape[0], node.shape[1], 2, window);
  Floats shares(node.shape);
  for (Int p = 0; p < node.size(); p++)
    shares[p] = node[p] * sides[2 * p + right[p]] / (window * window);
  return shares;
}

float split_score(float gain, const Floats& coherencies, float weight) {
  float mean = total(coherencies.data) / coherencies.size();
  return std::isinf(weight) ? mean : gain + weight * mean;
}

// The squared distances of some values from their mean, in two passes.
float scatter(std::vector<float> values) {
  float mean = total(values) / std::max<float>(values.size(), 1);
  for (float& value : values) value = (value - mean) * (value - mean);
  return total(values);
}

Int best_split(const Floats& layer, const Mask& node, const Mask& rights, Int window, float weight,
               float ridge) {
  std::vector<float> scores;
  for (Int c = 0; c < rights.shape[0]; c++) {
    Mask right(node.shape);
    std::copy_n(&rights(c, 0, 0), node.size(), &right[0]);
    std::vector<float> sets[3];  // left, right, both
    for (Int p = 0; p < node.size(); p++)
      if (node[p]) sets[right[p]].push_back(layer[p]), sets[2].push_back(layer[p]);
    float size = sets[2].size();
    auto term = [&](const std::vector<float>& set) {
      return set.empty() ? 0 : set.size() / size * std::log(scatter(set) / set.size() + ridge);
    };
    float mean = total(coherency(node, right, window).data) / size;
    float gain = term(sets[2]) - term(sets[0]) - term(sets[1]);
    scores.push_back(std::isinf(weight) ? mean : gain + weight * mean);
  }
  return std::max_element(scores.begin(), scores.end()) - scores.begin();
}

Mask node_edges(const Mask& node, const Mask& right) {
  Int W = node.shape[1];
  Mask edges(node.shape);
  auto mark = [&](Int start, Int stop, Int step) {
    for (Int p = start; p < stop; p++) {
      Bool parted = node[p] & node[p + step] & (right[p] ^ right[p + step]);
      edges[p] |= parted, edges[p + step] |= parted;
    }
  };
  mark(0, node.size() - W, W);
  for (Int start = 0; start < node.size(); start += W) mark(start, start + W - 1, 1);
  return edges;
}

Floats tree_edges(const Floats& levels) {
  Int D = levels.shape[0];
  Floats edges({levels.shape[1], levels.shape[2]});
  for (Int d = 0; d < D; d++) add(&edges[0], &levels(d, 0, 0), edges.size(), float(D - d) / D);
  return edges;
}

// The structured forest

float class_variance(const Floats& targets, const Ints& labels, const Mask& right) {
  std::map<Int, std::vector<Int>> groups;
  for (Int i = 0; i < labels.size(); i++) groups[2 * labels[i] + right[i]].push_back(i);
  std::vector<float> parts;
  for (const auto& [key, members] : groups)
    for (Int d = 0; d < targets.shape[1]; d++) {
      std::vector<float> values;
      for (Int i : members) values.push_back(targets(i, d));
      parts.push_back(scatter(values));
    }
  return total(parts);
}

Floats simple_fusion(const Array<std::uint8_t>& patches, Int classes) {
  Int H = patches.shape[0], W = patches.shape[1], r = std::lround(std::sqrt(patches.shape[2]));
  Floats votes({H, W, classes});
  for (Int y = 0; y < H; y++)
    for (Int x = 0; x < W; x++)
      for (Int i = std::max<Int>(r / 2 - y, 0); i < std::min(r, H + r / 2 - y); i++)
        for (Int j = std::max<Int>(r / 2 - x, 0); j < std::min(r, W + r / 2 - x); j++)
          if (Int label = patches(y, x, i * r + j); label != 255)
            votes(y + i - r / 2, x + j - r / 2, label)++;
  return normalised(std::move(votes));
}

Floats mix_hypotheses(const Floats& priors, const Floats& strengths) {
  Floats mixed({priors.shape[1], priors.shape[2], priors.shape[3]});
  for (Int l = 0; l < strengths.size(); l++)
    add(&mixed[0], &priors(l, 0, 0, 0), mixed.size(), strengths[l]);
  return normalised(std::move(mixed));
}

Floats global_prior(const Floats& histograms) {
  Floats prior({histograms.shape[1]});
  prior.data = row_total(histograms.data.data(), histograms.shape[0], prior.size());
  return normalised(std::move(prior));
}

Floats consensus(Floats likelihood, Int window) {
  Int H = likelihood.shape[0], W = likelihood.shape[1], K = likelihood.shape[2];
  if (window == 0) {
    std::vector<float> sum = row_total(&likelihood[0], H * W, K);
    for (Int p = 0; p < H * W; p++) std::copy_n(sum.begin(), K, &likelihood[p * K]);
  } else {
    likelihood.data = window_sums(likelihood.data, H, W, K, window);
  }
  return normalised(std::move(likelihood));
}

Floats posterior(const Floats& factors) {
  Floats product({factors.shape[1], factors.shape[2]});
  std::copy_n(&factors[0], product.size(), &product[0]);
  for (Int f = 1; f < factors.shape[0]; f++)
    for (Int i = 0; i < product.size(); i++) product[i] *= factors[f * product.size() + i];
  return normalised(std::move(product));
}

// (RF)²

Floats log_posterior_ratios(const Floats& node, const Floats& pair, const Ints& labels,
                            const Mask& cluster) {
  Int N = node.shape[0], K = node.shape[1], current = 0;
  Floats sums({K});
  for (Int i = 0; i < N; i++) {
    if (!cluster[i]) continue;
    current = labels[i];
    std::vector<float> terms(&node(i, 0), &node(i, 0) + K);
    for (Int j = 0; j < N; j++)
      if (!cluster[j]) add(terms.data(), &pair(j, i, labels[j], 0), K);
      else if (j < i) for (Int k = 0; k < K; k++) terms[k] += pair(i, j, k, k);
    add(&sums[0], terms.data(), K);
  }
  float own = sums[current];
  for (float& sum : sums.data) sum -= own;
  return sums;
}

Floats log_proposal_ratios(const Floats& bonds, const Ints& labels, const Mask& cluster, Int K) {
  Int N = labels.size(), current = 0;
  Floats cuts({K});
  for (Int j = 0; j < N; j++) {
    float untied = 0;
    if (cluster[j]) current = labels[j];
    else for (Int i = 0; i < N; i++) untied += cluster[i] ? std::log1p(-bonds(j, i)) : 0;
    cuts[labels[j]] += untied;
  }
  float own = cuts[current];
  for (float& cut : cuts.data) cut -= own;
  return cuts;
}

Ints clusters(const Floats& bonds, const Ints& labels, const Floats& bond_draws) {
  Ints root(labels.shape);
  std::iota(root.data.begin(), root.data.end(), 0);
  auto find = [&](Int i) {
    while (root[i] != i) i = root[i] = root[root[i]];
    return i;
  };
  for (Int i = 0; i < labels.size(); i++)
    for (Int j = 0; j < i; j++)
      if (labels[i] == labels[j] && bond_draws(i, j) < bonds(i, j)) {
        Int a = find(i), b = find(j);
        root[a] = b;
      }
  for (Int i = 0; i < labels.size(); i++) root[i] = find(i);
  return root;
}

Ints swcut_step(const Floats& node, const Floats& pair, const Floats& bonds, Ints labels,
                const Floats& bond_draws, const Array<double>& draws, float temperature) {
  Int N = node.shape[0], K = node.shape[1], first = Int(draws[0] * N), a = labels[first];
  Ints root = clusters(bonds, labels, bond_draws);
  Mask cluster({N});
  for (Int i = 0; i < N; i++) cluster[i] = root[i] == root[first];
  Floats log_w = log_proposal_ratios(bonds, labels, cluster, K);
  add(&log_w[0], &log_posterior_ratios(node, pair, labels, cluster)[0], K, 1 / temperature);
  auto log_z = [&](Int without) {
    float top = -INFINITY, sum = 0;
    for (Int k = 0; k < K; k++) top = k == without ? top : std::max(top, log_w[k]);
    for (Int k = 0; k < K; k++) sum += k == without ? 0 : std::exp(log_w[k] - top);
    return top + std::log(sum);
  };
  Int b = a;
  float cumulative = 0, leaving = log_z(a);
  for (Int k = 0; k < K && cumulative <= draws[1]; k++)
    if (k != a) cumulative += std::exp(log_w[b = k] - leaving);
  if (draws[2] < std::exp(leaving - log_z(b)))
    for (Int i = 0; i < N; i++) labels[i] = cluster[i] ? b : labels[i];
  return labels;
}

#define OFFER(name) {#name, name}

int main() {
  return protocol::serve(
      {OFFER(goes_right), OFFER(split_response), OFFER(information_gain), OFFER(route),
       OFFER(forest_average), OFFER(coherency), OFFER(split_score), OFFER(best_split),
       OFFER(node_edges), OFFER(tree_edges), OFFER(class_variance), OFFER(simple_fusion),
       OFFER(mix_hypotheses), OFFER(global_prior), OFFER(consensus), OFFER(posterior),
       OFFER(log_posterior_ratios), OFFER(log_proposal_ratios), OFFER(clusters), OFFER(swcut_step)},
      false);
}
