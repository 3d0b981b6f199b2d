/* No Thanks!, where everybody takes a card once its number, less the chips on it, is at most 10. */
#include "common.h"

static double play(int players) {
  uint8_t deck[33];
  uint64_t owns[5] = {0};
  int chips[5] = {11, 11, 11, 11, 11}, standing[5] = {0}, seat = 0;
  for (int i = 0; i < 33; i++) deck[i] = 3 + i;
  for (int left = 33; left > 9;) {
    int j = below(left), card = deck[j], pot = 0;
    deck[j] = deck[--left];
    while (chips[seat] && card - pot > 10) {
      chips[seat]--, pot++;
      seat = seat + 1 < players ? seat + 1 : 0;
    }
    chips[seat] += pot;
    owns[seat] |= 1ULL << card;
  }
  for (int p = 0; p < players; p++) {
    standing[p] = chips[p];
    for (uint64_t lowest = owns[p] & ~(owns[p] << 1); lowest; lowest &= lowest - 1) standing[p] -= __builtin_ctzll(lowest);
  }
  first_scores -= standing[0];
  return first_share(standing, players);
}
