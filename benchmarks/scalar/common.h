/* The baselines play one game at a time, with the default rules and the players hard-wired.
   Usage: PROGRAM PLAYERS GAMES. Each prints seat 1's means and its processor time, as JSON. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static uint64_t state = 88172645463325252ULL;
static long first_scores, rounds;

static inline uint32_t below(uint32_t n) { /* wyrand */
  state += 0xa0761d6478bd642fULL;
  __uint128_t t = (__uint128_t)state * (state ^ 0xe7037ed1a0b428dbULL);
  return (uint32_t)(((uint64_t)(uint32_t)((t >> 64) ^ t) * n) >> 32);
}

/* The best rated of the options in the mask, with ties broken by lot, as simlab does. */
static inline int best_of(const double *rating, int options, int legal) {
  double best = -1e300;
  for (int i = 0; i < options; i++) {
    double each = legal >> i & 1 ? rating[i] : -1e300;
    best = each > best ? each : best;
  }
  best -= __builtin_fabs(best) * 0x1p-44;
  int tied = 0;
  for (int i = 0; i < options; i++) tied |= (rating[i] >= best) << i;
  tied &= legal;
  if (tied & (tied - 1))
    for (int skip = below(__builtin_popcount(tied)); skip; skip--) tied &= tied - 1;
  return __builtin_ctz(tied);
}

static inline double first_share(const int *standing, int players) {
  int best = standing[0], ties = 0;
  for (int p = 1; p < players; p++) if (standing[p] > best) best = standing[p];
  for (int p = 0; p < players; p++) ties += standing[p] == best;
  return standing[0] == best ? 1.0 / ties : 0;
}

/* Plays a game, adds to `first_scores`, and returns seat 1's win share. */
static double play(int players);

int main(int argc, char **argv) {
  if (argc != 3) { fprintf(stderr, "usage: %s PLAYERS GAMES\n", argv[0]); return 2; }
  int players = atoi(argv[1]);
#ifdef PLAYERS
  if (players != PLAYERS) { fprintf(stderr, "written for %d players\n", PLAYERS); return 2; }
#endif
  long games = atol(argv[2]);
  double shares = 0;
  clock_t start = clock();
  for (long i = 0; i < games; i++) shares += play(players);
  double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  printf("{\"win share\": %f, \"score\": %f, ", shares / games, (double)first_scores / games);
  if (rounds) printf("\"rounds\": %f, ", (double)rounds / games);
  printf("\"seconds\": %f}\n", seconds);
}
