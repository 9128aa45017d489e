// One call for each family of verbs, with types that together reach each kind of vector code.
//
// Only calls.cpp holds kernels, and only it is built with the flags under test, so -ffast-math cannot blind the checks.
// All use strew::par, with the given number of threads or with three.
#pragma once

#include <cstdint>
#include <vector>

#include <strew/core/half.hpp>
#include <strew/core/view.hpp>

namespace tour::calls {

template <class T>
using in = strew::view<const T>;
template <class T>
using out = strew::view<T>;
using integers = in<std::int64_t>;

const char* instruction_set();

void scatter_sum(in<float> items, integers index, out<float> sums, int threads = 3);
void coo_sum(in<float> items, integers index, out<float> sums, int threads = 3);
void csr_mean(in<strew::half> items, integers offsets, out<strew::bfloat16> means);
void csr_order_free_mean(in<float> items, integers offsets, out<float> means);
void scatter_logsumexp(in<double> items, integers index, out<double> results);
void csr_max_and_stddev(in<float> items, integers offsets, out<float> maxima, out<float> deviations);

/// Returns the keys.
std::vector<std::int64_t> argmin_by_key(in<float> items, integers keys, out<float> minima, out<std::int64_t> positions);

/// Takes the items once into one partial result and twice into another, and merges those.
void sum_thrice(in<std::int8_t> items, integers offsets, out<std::int32_t> sums);

void gather(in<float> per_group, integers index, out<float> items);
void gather(in<strew::bfloat16> per_group, integers index, out<strew::half> items);
void index_add(in<float> src, integers index, out<float> rows);
void index_put(in<float> src, integers index, out<float> rows);

/// These quantise the table first.
void bag8(in<float> table, integers ids, integers offsets, out<float> sums);
void weighted_bag4(in<float> table, integers ids, in<float> weights, integers offsets, out<float> sums);

/// One step of row-wise Adagrad at a rate of 1, and then the bags. Each has one id.
void train_and_look_up(out<strew::half> table, out<float> sums, integers ids, in<float> grad_out, out<float> bags);

void dot(in<strew::bfloat16> table, integers ids, in<float> others, out<float> products);

void softmax(in<float> items, integers offsets, out<float> shares);
void max_backward(in<float> items, integers offsets, in<float> grad_out, out<float> grad_items);

}  // namespace tour::calls
