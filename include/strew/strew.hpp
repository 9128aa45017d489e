// strew: scatter and segment reductions. This header has everything for the CPU.
#pragma once

#include "convert.hpp"
#include "core/half.hpp"
#include "cpu/backend.hpp"
#include "gather.hpp"
#include "plan.hpp"
#include "reduce.hpp"
#include "reducers.hpp"
#include "scatter.hpp"
