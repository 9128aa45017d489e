// Lazy items. Building them reads nothing, they refer to their arrays as a view does, and no call stores them.
#pragma once

#include "items/expanded.hpp"
#include "items/expressions.hpp"
#include "items/gathered.hpp"
#include "items/quantized.hpp"
#include "items/row_sum.hpp"
#include "items/tracked.hpp"
#include "items/transformed.hpp"
#include "items/weighted.hpp"
