/* The rules of Miss Magix. */
#include "common.h"

/* Sets a bit of want[colour] for each player. A ban is a colour, or -1. */
static inline void choose(int players, const int *shown, const int *ban, const int *score, int *want);

static double play(int players) {
#ifdef PLAYERS
  players = PLAYERS;
#endif
  uint8_t stack[24];
  int left = 24, shown[3] = {0}, n = 0, score[4] = {0}, ban[4] = {-1, -1, -1, -1};
  for (int i = 0; i < 24; i++) stack[i] = i / 8;
  for (; left; rounds++) {
    while (n < 4 && left) { int j = below(left); shown[stack[j]]++; stack[j] = stack[--left]; n++; }
    int want[3] = {0};
    choose(players, shown, ban, score, want);
    for (int p = 0; p < 4; p++) ban[p] = -1;
    for (int c = 0; c < 3; c++) {
      int in = want[c];
      if (!shown[c]) continue;
      while (in & (in - 1))
        for (int m = in; m; m &= m - 1) {
          int p = __builtin_ctz(m), face = below(6);
          if (face >= 3) in &= ~(1 << p);
          if (face == 5) ban[p] = c;
        }
      if (in) { score[__builtin_ctz(in)] += shown[c]; n -= shown[c]; shown[c] = 0; }
    }
  }
  first_scores += score[0];
  return first_share(score, players);
}
