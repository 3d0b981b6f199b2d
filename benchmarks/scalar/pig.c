/* Pig to 100, where everybody holds at 20. */
#include "common.h"

static double play(int players) {
  int score[5] = {0}, seat = 0;
  for (;; seat = seat + 1 < players ? seat + 1 : 0) {
    int pot = 0, enough = 100 - score[seat] < 20 ? 100 - score[seat] : 20, face;
    do pot += face = 1 + below(6); while (face != 1 && pot < enough);
    if (face != 1 && (score[seat] += pot) >= 100) break;
  }
  first_scores += score[0];
  return seat == 0;
}
