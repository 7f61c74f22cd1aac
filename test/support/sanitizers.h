// Which sanitizer this build has, for what cannot be done under one.

#ifndef STRATA_TEST_SUPPORT_SANITIZERS_H_
#define STRATA_TEST_SUPPORT_SANITIZERS_H_

#ifdef __has_feature
#define STRATA_HAS_FEATURE(feature) __has_feature(feature)
#else
#define STRATA_HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || STRATA_HAS_FEATURE(thread_sanitizer)
#define STRATA_TSAN 1
#else
#define STRATA_TSAN 0
#endif

#if defined(__SANITIZE_ADDRESS__) || STRATA_HAS_FEATURE(address_sanitizer)
#define STRATA_ASAN 1
#else
#define STRATA_ASAN 0
#endif

#endif  // STRATA_TEST_SUPPORT_SANITIZERS_H_
