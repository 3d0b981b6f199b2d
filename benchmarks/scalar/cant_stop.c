/* Can't Stop with rule28 at every seat, as in games/cant_stop.py. */
#include "common.h"

static const int H[11] = {3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3};
static double play(int players) {
  int camp[4][11] = {0}, closed[11] = {0}, score[4] = {0}, any = 0;
  for (int s = 0;; s = s + 1 == players ? 0 : s + 1) {
    int climb[11] = {0}, used = 0, *at = camp[s];
#define CAN(c) (!closed[c] && at[c] + climb[c] < H[c] && (climb[c] || used < 3))
    for (;;) {
      int a = (int)below(6), b = (int)below(6), c = (int)below(6), d = (int)below(6), best = -99, ties = 0, pick = -1;
      int o[6][2] = {{a + b, c + d}, {a + c, b + d}, {a + d, b + c}, {c + d, a + b}, {b + d, a + c}, {b + c, a + d}};
      for (int i = 0; i < 6; i++) {
        int x = o[i][0], y = o[i][1];
        if (!CAN(x)) continue;
        int t = 9 - abs(x - 5) - 6 * !climb[x];
        if (!closed[y] && (climb[y] || y == x || used + !climb[x] < 3)) t += 9 - abs(y - 5) - 6 * (!climb[y] && y != x);
        if (t > best) best = t, ties = 1, pick = i; else if (t == best && !below(++ties)) pick = i;
      }
      if (pick < 0) break;
      for (int k = 0; k < 2; k++) { int x = o[pick][k]; if (CAN(x)) used += !climb[x]++; }
      int topped = 0, risk = 0;
      for (int x = 0; x < 11; x++) if (climb[x]) topped += at[x] + climb[x] == H[x], risk += (climb[x] + 1) * (abs(x - 5) + 1);
      if (score[s] + topped < 3 && ((used < 3 && !any) || !(topped || risk >= 28))) continue;
      for (int x = 0; x < 11; x++) if (climb[x] && (at[x] += climb[x]) == H[x]) closed[x] = any = 1, score[s]++;
      if (score[s] >= 3) return first_scores += score[0], s == 0;
      break;
    }
  }
}
