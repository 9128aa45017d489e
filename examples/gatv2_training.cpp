// Trains a GATv2 layer to answer questions. A record has a key and a label. A question has a key, and an edge from one
// record of each key, and its answer is the label of the record whose key matches. So the layer must learn where to
// look, and the same model with even attention does far worse. All arithmetic, forward and backward, is strew's.

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <random>
#include <vector>

#include <strew/strew.hpp>

namespace {

using strew::par;

constexpr std::size_t keys = 5;
constexpr std::size_t labels = 4;
constexpr std::size_t records = 100;  // Record r has the key r % 5.
constexpr std::size_t questions = 160;
constexpr std::size_t answered = 80;  // The first so many questions. The others are held out.
constexpr std::size_t heads = 2;
constexpr std::size_t width = 8;

struct quiz {
  std::vector<std::size_t> features;  // Two for each record: its key, and keys + its label
  std::vector<std::size_t> wanted, answer;
  std::vector<std::size_t> source, target;

  quiz() {
    std::mt19937 random(1);
    for (std::size_t r = 0; r < records; ++r) features.insert(features.end(), {r % keys, keys + random() % labels});
    for (std::size_t q = 0; q < questions; ++q) {
      wanted.push_back(random() % keys);
      for (std::size_t key = 0; key < keys; ++key) {
        source.push_back(random() % (records / keys) * keys + key);
        target.push_back(q);
        if (key == wanted[q]) answer.push_back(features[2 * source.back() + 1] - keys);
      }
    }
  }
};

// An array of rank 3, and its gradient.
class tensor {
 public:
  tensor(std::size_t rows, std::size_t slices, std::size_t columns)
      : values_(rows * slices * columns),
        gradient_(values_.size()),
        values(strew::view(values_, {rows, slices, columns})),
        gradient(strew::view(gradient_, {rows, slices, columns})) {}
  tensor(const tensor&) = delete;

  auto tracked() const { return strew::tracked(values, gradient); }
  void descend() const { strew::copy(par, values - 1.5F * gradient, values); }

  // In [-1, 1]. Unlike the standard's distributions, the same everywhere.
  void randomise(std::mt19937& random) {
    for (float& value : values_) value = static_cast<float>(random() % 2001) / 1000 - 1;
  }

 private:
  std::vector<float> values_, gradient_;

 public:
  const strew::view<float> values, gradient;
};

// In percent, over the questions whose answers training did not see.
std::size_t held_out_accuracy(const quiz& data, bool learns_attention) {
  tensor of_feature(keys + labels, heads, width);
  tensor of_question(keys, heads, width);
  tensor a(1, heads, width);
  tensor of_label(1, labels, heads * width);
  std::mt19937 random(2);
  for (tensor* parameter : {&of_feature, &of_question, &of_label}) parameter->randomise(random);
  if (learns_attention) a.randomise(random);

  // The layer's expressions serve both directions. No array has a row for each edge.
  const auto graph = strew::make_graph(par, data.source, data.target, records, questions);
  const tensor left(records, heads, width);
  const tensor right(questions, heads, width);
  const auto values = strew::gathered(left.tracked(), graph.sources());
  const auto scores =
      strew::row_sum(a.tracked() * strew::leaky_relu(values + strew::expanded(right.tracked(), graph.targets()), 0.2F));
  const tensor out(questions, heads, width);
  std::vector<float> stats(questions * heads * 2);
  const auto saved = strew::outputs(out.values, strew::view(stats, {questions, heads, 2}));

  // A question's heads, side by side, meet each label's row.
  const auto joined = strew::tracked(strew::view(out.values.data(), {questions, 1, heads * width}),
                                     strew::view(out.gradient.data(), {questions, 1, heads * width}));
  std::vector<float> logits(questions * labels);
  std::vector<float> grad_logits(logits.size());
  std::vector<float> log_probabilities(logits.size());

  // The loss is minus the mean, over the answered questions, of the log-probability of the answer.
  std::vector<float> grad_loss(logits.size());
  for (std::size_t q = 0; q < answered; ++q) grad_loss[q * labels + data.answer[q]] = -1.0F / answered;

  const auto each_record = strew::by_size(2);
  const auto each_question = strew::by_size(1);
  for (int epoch = 0; epoch < 200; ++epoch) {
    strew::embedding_bag(par, of_feature.values, data.features, each_record, left.values);
    strew::embedding_bag(par, of_question.values, data.wanted, each_question, right.values);
    strew::attention(par, scores, values, graph.targets(), saved);
    strew::dot(par, joined, of_label.tracked(), strew::view(logits, {questions, labels}));
    strew::log_softmax(par, logits, strew::by_size(labels), log_probabilities);

    strew::log_softmax_backward(par, log_probabilities, strew::by_size(labels), grad_loss, grad_logits);
    strew::dot_backward(par, joined, of_label.tracked(), strew::view(grad_logits, {questions, labels}));
    strew::attention_backward(par, scores, values, graph.targets(), saved, out.gradient);
    strew::embedding_bag_backward(par, of_question.values, data.wanted, each_question, strew::none, right.gradient,
                                  of_question.gradient);
    strew::embedding_bag_backward(par, of_feature.values, data.features, each_record, strew::none, left.gradient,
                                  of_feature.gradient);

    for (const tensor* parameter : {&of_feature, &of_question, &of_label}) parameter->descend();
    if (learns_attention) a.descend();
  }

  std::size_t correct = 0;
  for (std::size_t q = answered; q < questions; ++q) {
    const float* row = &log_probabilities[q * labels];
    if (std::max_element(row, row + labels) == row + data.answer[q]) ++correct;
  }
  return 100 * correct / (questions - answered);
}

}  // namespace

int main() {
  const quiz data;
  std::cout << "held-out accuracy with attention: " << held_out_accuracy(data, true) << "%\n";
  std::cout << "held-out accuracy without: " << held_out_accuracy(data, false) << "%\n";
}
