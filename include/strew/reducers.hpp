// All built-in reducers.
#pragma once

#include "reducers/arithmetic.hpp"
#include "reducers/extremum.hpp"
#include "reducers/first_last.hpp"
#include "reducers/fuse.hpp"
#include "reducers/if_empty.hpp"
#include "reducers/logical.hpp"
#include "reducers/logsumexp.hpp"
#include "reducers/mean.hpp"
#include "reducers/monoid.hpp"
#include "reducers/variance.hpp"
#include "reducers/visit.hpp"
#include "reducers/weighted_mean.hpp"
