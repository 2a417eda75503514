/* The main function of a whole program, as the Java class ProgramRank is for Tutti. Each program
 * has a Java counterpart in dev.tutti.bench.programs, which describes it.
 *   PROGRAM RUN_COUNT ITERATION_COUNT PARAMETER...
 * Rank 0 prints a line for each run: the ranks' mean seconds, their minimum seconds in communication, and the results. */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int rank, rank_count;
static double communication_seconds;

#define TIME_CALL(call)                                          \
    do {                                                         \
        double start_seconds = MPI_Wtime();                      \
        call;                                                    \
        communication_seconds += MPI_Wtime() - start_seconds;    \
    } while (0)

/* Returns the number of results of a run. */
static int set_up_program(int iteration_count, int parameter_count, const int *parameters);

/* Runs from the initial state, and stores this rank's terms of the results, which are sums over the ranks. */
static void run_program(int iteration_count, double *results);

static void abort_job(const char *message) {
    fprintf(stderr, "%s\n", message);
    MPI_Abort(WORLD, 1);
}

static void *allocate_zeroed(size_t count, size_t element_size) {
    void *memory = calloc(count + 1, element_size);
    if (!memory) abort_job("Out of memory");
    return memory;
}

/* The first of a rank's items, when the blocks differ by at most one item and the larger come first. */
static inline int get_block_offset(int item_count, int block) {
    int remainder = item_count % rank_count;
    return item_count / rank_count * block + (block < remainder ? block : remainder);
}

static inline int get_block_count(int item_count, int block) {
    return get_block_offset(item_count, block + 1) - get_block_offset(item_count, block);
}

static inline double sum_over_ranks(double term) {
    double sum;
    TIME_CALL(MPI_Allreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD));
    return sum;
}

/* The generator of the NAS Parallel Benchmarks: x = 5^13 x mod 2^46. */
#define RANDOM_MULTIPLIER 1220703125
#define RANDOM_MASK ((UINT64_C(1) << 46) - 1)

static inline uint64_t create_random(uint64_t skip_count) {
    uint64_t state = 314159265, power = RANDOM_MULTIPLIER;
    for (; skip_count > 0; skip_count >>= 1, power = power * power & RANDOM_MASK)
        if (skip_count & 1) state = state * power & RANDOM_MASK;
    return state;
}

static inline double generate_double(uint64_t *state) {
    *state = *state * RANDOM_MULTIPLIER & RANDOM_MASK;
    return *state * 0x1p-46;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &rank_count);
    if (argc < 4) abort_job("Usage: PROGRAM RUN_COUNT ITERATION_COUNT PARAMETER...");
    int run_count = atoi(argv[1]), iteration_count = atoi(argv[2]), parameter_count = argc - 3;
    int *parameters = allocate_zeroed(parameter_count, sizeof(int));
    for (int i = 0; i < parameter_count; i++) parameters[i] = atoi(argv[3 + i]);
    int row_length = 2 + set_up_program(iteration_count, parameter_count, parameters);
    int value_count = run_count * row_length;
    double *rows = allocate_zeroed(value_count, sizeof(double));
    double *communication_by_run = allocate_zeroed(run_count, sizeof(double));
    MPI_Barrier(WORLD);
    for (int run = 0; run < run_count; run++) {
        double *row = rows + run * row_length;
        communication_seconds = 0;
        double start_seconds = MPI_Wtime();
        run_program(iteration_count, row + 2);
        row[0] = (MPI_Wtime() - start_seconds) / rank_count;
        communication_by_run[run] = communication_seconds;
    }
    MPI_Allreduce(MPI_IN_PLACE, rows, value_count, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, communication_by_run, run_count, MPI_DOUBLE, MPI_MIN, WORLD);
    for (int run = 0; run < run_count; run++) rows[run * row_length + 1] = communication_by_run[run];
    for (int i = 0; rank == 0 && i < value_count; i++) printf("%.17g%c", rows[i], (i + 1) % row_length ? ' ' : '\n');
    MPI_Finalize();
}
