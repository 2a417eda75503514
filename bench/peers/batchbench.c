/* Measures independent calls on MPI, as the Java class BatchBenchmarkRank does for Tutti's batches.
 * Rank 0 reads lines, and prints the microseconds for each:
 *   SECONDS mixed nonblocking|persistent       16 short calls, all in flight
 *   SECONDS tensors nonblocking|blocking       160 allreduces, all in flight or one at a time */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { MIXED_COUNT = 16, TENSOR_COUNT = 160, MAX_RANKS = 64, VALUE_MASK = 1023, FLOATS_PER_CACHE_LINE = 16 };

static MPI_Request requests[TENSOR_COUNT];
static int is_persistent, is_blocking;

static void require(int condition) {
    if (!condition) fprintf(stderr, "batchbench: invalid input or incorrect result on rank %d\n", rank), MPI_Abort(WORLD, 1);
}

/* The calls of the Java class MixedCalls. */

static double double_sum[1], double_maxima[3], broadcast_doubles[2], doubles[2 * MAX_RANKS], reduced_doubles[2], gathered[MAX_RANKS], reduced_block[2];
static int64_t long_sum[1], longs[MAX_RANKS], reduced_long[1], prefix_sum[1], exchanged[MAX_RANKS];
static int int_minima[4], flags[2], broadcast_ints[4], ints[2], all_gathered[2 * MAX_RANKS];
static float float_sums[8], floats[2 * MAX_RANKS], scattered[2];

#define CALL(nonblocking, persistent, ...) \
    (is_persistent ? persistent(__VA_ARGS__, WORLD, MPI_INFO_NULL, request++) : nonblocking(__VA_ARGS__, WORLD, request++))
#define ALLREDUCE(data, type, op) CALL(MPI_Iallreduce, MPI_Allreduce_init, MPI_IN_PLACE, data, sizeof data / sizeof *data, type, op)

static void make_mixed_calls(void) {
    MPI_Request *request = requests;
    int last_rank = size - 1;
    ALLREDUCE(double_sum, MPI_DOUBLE, MPI_SUM);
    ALLREDUCE(double_maxima, MPI_DOUBLE, MPI_MAX);
    ALLREDUCE(long_sum, MPI_INT64_T, MPI_SUM);
    ALLREDUCE(int_minima, MPI_INT, MPI_MIN);
    ALLREDUCE(float_sums, MPI_FLOAT, MPI_SUM);
    ALLREDUCE(flags, MPI_INT, MPI_BOR);
    CALL(MPI_Ibcast, MPI_Bcast_init, broadcast_ints, 4, MPI_INT, 0);
    CALL(MPI_Ibcast, MPI_Bcast_init, broadcast_doubles, 2, MPI_DOUBLE, last_rank);
    CALL(MPI_Ireduce, MPI_Reduce_init, doubles, reduced_doubles, 2, MPI_DOUBLE, MPI_SUM, 0);
    CALL(MPI_Ireduce, MPI_Reduce_init, longs, reduced_long, 1, MPI_INT64_T, MPI_MAX, last_rank);
    CALL(MPI_Iscan, MPI_Scan_init, longs, prefix_sum, 1, MPI_INT64_T, MPI_SUM);
    CALL(MPI_Iallgather, MPI_Allgather_init, ints, 2, MPI_INT, all_gathered, 2, MPI_INT);
    CALL(MPI_Igather, MPI_Gather_init, doubles, 1, MPI_DOUBLE, gathered, 1, MPI_DOUBLE, 0);
    CALL(MPI_Iscatter, MPI_Scatter_init, floats, 2, MPI_FLOAT, scattered, 2, MPI_FLOAT, last_rank);
    CALL(MPI_Ialltoall, MPI_Alltoall_init, longs, 1, MPI_INT64_T, exchanged, 1, MPI_INT64_T);
    CALL(MPI_Ireduce_scatter_block, MPI_Reduce_scatter_block_init, doubles, reduced_block, 2, MPI_DOUBLE, MPI_SUM);
}

static void run_mixed(long iteration) {
    int last_rank = size - 1, first = iteration & VALUE_MASK, last = first + last_rank, sum = (first + last) * size / 2, value = first + rank;
    double_sum[0] = double_maxima[0] = broadcast_doubles[0] = float_sums[0] = value;
    long_sum[0] = int_minima[0] = broadcast_ints[0] = ints[0] = value;
    flags[0] = rank == last_rank ? value : 0;
    for (int block = 0; block < size; block++) doubles[2 * block] = floats[2 * block] = longs[block] = value;
    if (is_persistent) MPI_Startall(MIXED_COUNT, requests);
    else make_mixed_calls();
    MPI_Waitall(MIXED_COUNT, requests, MPI_STATUSES_IGNORE);
    require(double_sum[0] == sum && double_maxima[0] == last && long_sum[0] == sum && int_minima[0] == first && float_sums[0] == sum);
    require(flags[0] == last && broadcast_ints[0] == first && broadcast_doubles[0] == last);
    require((rank != 0 || (reduced_doubles[0] == sum && gathered[last_rank] == last)) && (rank != last_rank || reduced_long[0] == last));
    require(prefix_sum[0] == (2 * first + rank) * (rank + 1) / 2 && all_gathered[2 * last_rank] == last && scattered[0] == last);
    require(exchanged[last_rank] == last && reduced_block[0] == sum);
}

static double measure_mixed(double seconds) {
    require(size <= MAX_RANKS);
    if (is_persistent) make_mixed_calls();
    double microseconds = measure_steady_state(run_mixed, seconds);
    for (int i = 0; is_persistent && i < MIXED_COUNT; i++) MPI_Request_free(&requests[i]);
    return microseconds;
}

/* The calls of the Java class TensorCalls. */

static float *tensors[TENSOR_COUNT];
static int counts[TENSOR_COUNT];

static void run_tensors(long iteration) {
    int first = iteration & VALUE_MASK, correct = 1;
    for (int t = 0; t < TENSOR_COUNT; t++)
        for (int i = 0; i < counts[t]; i += FLOATS_PER_CACHE_LINE) tensors[t][i] = first + rank;
    for (int t = 0; t < TENSOR_COUNT; t++) {
        if (is_blocking) MPI_Allreduce(MPI_IN_PLACE, tensors[t], counts[t], MPI_FLOAT, MPI_SUM, WORLD);
        else MPI_Iallreduce(MPI_IN_PLACE, tensors[t], counts[t], MPI_FLOAT, MPI_SUM, WORLD, &requests[t]);
    }
    if (!is_blocking) MPI_Waitall(TENSOR_COUNT, requests, MPI_STATUSES_IGNORE);
    float sum = first * size + size * (size - 1) / 2;
    for (int t = 0; t < TENSOR_COUNT; t++)
        for (int i = 0; i < counts[t]; i += FLOATS_PER_CACHE_LINE) correct &= tensors[t][i] == sum;
    require(correct);
}

static double measure_tensors(double seconds) {
    for (int t = 0; t < TENSOR_COUNT; t++) {
        counts[t] = lround(16 * pow((9 << 20) / 64.0, t * 67 % TENSOR_COUNT / (TENSOR_COUNT - 1.0)));
        tensors[t] = calloc(counts[t], sizeof(float));
    }
    double microseconds = measure_steady_state(run_tensors, seconds);
    for (int t = 0; t < TENSOR_COUNT; t++) free(tensors[t]);
    return microseconds;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
    for (;;) {
        char line[128] = "", name[32], method[32];
        double seconds;
        if (!rank && !fgets(line, sizeof line, stdin)) line[0] = 0;
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, WORLD);
        if (sscanf(line, "%lf %31s %31s", &seconds, name, method) != 3) break;
        is_persistent = !strcmp(method, "persistent"), is_blocking = !strcmp(method, "blocking");
        require(!strcmp(name, "mixed") || !strcmp(name, "tensors"));
        double microseconds = !strcmp(name, "mixed") ? measure_mixed(seconds) : measure_tensors(seconds);
        if (!rank) printf("%.4f\n", microseconds), fflush(stdout);
    }
    return MPI_Finalize();
}
