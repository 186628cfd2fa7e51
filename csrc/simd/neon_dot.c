#include "kernels.h"
#ifdef PYSIM_ARM_DOT
#define WITH_DOT
#if defined(__clang__) && !defined(__ARM_FEATURE_DOTPROD)
#define TARGET "dotprod"
#elif !defined(__ARM_FEATURE_DOTPROD)
#define TARGET "arch=armv8.2-a+dotprod"
#endif
#include "neon.c"
#endif
