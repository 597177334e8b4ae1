#pragma once

#include "timeline/analysis/comparison/comparison.h"

namespace warpline {

/// A library may pick another kernel for the same product, convolution or attention. Where some of its kernels of one
/// class have lost launches and others have gained some, this makes them one row.
void poolSwappedKernels(Comparison& runs);

}  // namespace warpline
