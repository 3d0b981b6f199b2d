/* Miss Magix with `random` players. */
#include "miss_magix.h"

static inline void choose(int players, const int *shown, const int *ban, const int *score, int *want) {
  for (int p = 0; p < players; p++) want[ban[p] < 0 ? below(3) : (ban[p] + 1 + below(2)) % 3] |= 1 << p;
}
