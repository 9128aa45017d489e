/* The C interface of strew, for the CPU and for CUDA. Each verb takes one structure, whose members are the arguments of
 * the C++ function of the same name.
 *
 * Unless it says otherwise, a function returns a strew_status, and a failure leaves a message for strew_last_error().
 * A verb fails if the build has no kernel for its arguments. What is optional is left out by leaving it zero. */
#ifndef STREW_C_H
#define STREW_C_H

#include "strew_c/common.h"
#include "strew_c/graphs.h"
#include "strew_c/order.h"
#include "strew_c/reductions.h"
#include "strew_c/tables.h"

#endif
