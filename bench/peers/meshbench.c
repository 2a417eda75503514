/* Measures halos, routes and messages on MPI, as the Java class MeshBenchmarkRank does for Tutti.
 * Rank 0 reads lines, and prints the microseconds for each:
 *   SECONDS sendrecv|nonblocking FILE          a halo whose lists are in FILE.RANK
 *   SECONDS route ELEMENTS
 *   SECONDS ping-pong|broadcast|gather|all-gather BYTES */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { DOUBLES_PER_CACHE_LINE = 8 };

static void require(int condition) {
    if (!condition) fprintf(stderr, "meshbench: invalid input or incorrect result on rank %d\n", rank), MPI_Abort(WORLD, 1);
}

/* Halos */

typedef struct {
    int count, *items;
    double *buffer;
} index_list;

static struct { int peer; index_list shared, ghosts; } *neighbors;
static int neighbor_count;
static double *field;

static int read_int(FILE *file) {
    int value;
    require(fscanf(file, "%d", &value) == 1);
    return value;
}

static index_list read_list(FILE *file) {
    int count = read_int(file);
    index_list list = {count, calloc(count, sizeof(int)), calloc(count, sizeof(double))};
    for (int i = 0; i < count; i++) list.items[i] = read_int(file);
    return list;
}

static void read_halo(const char *file_prefix) {
    char name[600];
    snprintf(name, sizeof name, "%s.%d", file_prefix, rank);
    FILE *file = fopen(name, "r");
    require(file != NULL);
    field = calloc(read_int(file), sizeof *field);
    neighbors = calloc(neighbor_count = read_int(file), sizeof *neighbors);
    for (int s = 0; s < neighbor_count; s++)
        neighbors[s].peer = read_int(file), neighbors[s].shared = read_list(file), neighbors[s].ghosts = read_list(file);
    fclose(file);
}

static void pack(index_list list) {
    for (int i = 0; i < list.count; i++) list.buffer[i] = field[list.items[i]];
}

static void unpack(index_list list) {
    for (int i = 0; i < list.count; i++) field[list.items[i]] = list.buffer[i];
}

static void write_shared(long iteration) {
    for (int s = 0; s < neighbor_count; s++)
        for (int i = 0; i < neighbors[s].shared.count; i += DOUBLES_PER_CACHE_LINE) field[neighbors[s].shared.items[i]] = iteration + rank;
}

static void check_ghosts(long iteration) {
    int mismatch = 0;
    for (int s = 0; s < neighbor_count; s++)
        for (int i = 0; i < neighbors[s].ghosts.count; i += DOUBLES_PER_CACHE_LINE) mismatch |= field[neighbors[s].ghosts.items[i]] != iteration + neighbors[s].peer;
    require(!mismatch);
}

/* The order of the Arcane mesh framework: pack all, one MPI_Sendrecv with each neighbour by rank, unpack all. */
static void run_sendrecv(long iteration) {
    write_shared(iteration);
    for (int s = 0; s < neighbor_count; s++) pack(neighbors[s].shared);
    for (int s = 0; s < neighbor_count; s++) {
        index_list out = neighbors[s].shared, in = neighbors[s].ghosts;
        MPI_Sendrecv(out.buffer, out.count, MPI_DOUBLE, neighbors[s].peer, 0, in.buffer, in.count, MPI_DOUBLE, neighbors[s].peer, 0, WORLD, MPI_STATUS_IGNORE);
    }
    for (int s = 0; s < neighbor_count; s++) unpack(neighbors[s].ghosts);
    check_ghosts(iteration);
}

static void run_nonblocking(long iteration) {
    MPI_Request requests[2 * neighbor_count];
    write_shared(iteration);
    for (int s = 0; s < neighbor_count; s++) MPI_Irecv(neighbors[s].ghosts.buffer, neighbors[s].ghosts.count, MPI_DOUBLE, neighbors[s].peer, 0, WORLD, &requests[s]);
    for (int s = 0; s < neighbor_count; s++) {
        pack(neighbors[s].shared);
        MPI_Isend(neighbors[s].shared.buffer, neighbors[s].shared.count, MPI_DOUBLE, neighbors[s].peer, 0, WORLD, &requests[neighbor_count + s]);
    }
    MPI_Waitall(2 * neighbor_count, requests, MPI_STATUSES_IGNORE);
    for (int s = 0; s < neighbor_count; s++) unpack(neighbors[s].ghosts);
    check_ghosts(iteration);
}

/* Routes */

static int count, *targets;
static double *input, *output;

/* Every source sends its rank to its targets, which list their sources in the order of arrival. */
static void discover_sources(int *sources, int source_count, const int *send_counts, int barrier_between) {
    MPI_Request requests[2 * size];
    int pending = 0;
    for (int s = 0; s < source_count; s++) MPI_Irecv(&sources[s], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &requests[pending++]);
    if (barrier_between) MPI_Barrier(WORLD);
    for (int r = 0; r < size; r++)
        if (send_counts[r]) MPI_Isend(&rank, 1, MPI_INT, r, 0, WORLD, &requests[pending++]);
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
}

/* The MPI calls that the XIOS I/O server makes to set up a route and transfer once, in its order. The local
 * work is minimal: no timers, no per-element tables, and data are received directly into the output. */
static void run_route(long iteration) {
    int send_counts[size], is_target[size], ones[size], sources[size], receive_counts[size], next[size], source_count, pending = 0;
    MPI_Request requests[2 * size];
    for (int i = 0; i < count; i++) input[i] = iteration + rank;

    memset(send_counts, 0, sizeof send_counts);
    for (int i = 0; i < count; i++) send_counts[targets[i]]++;
    for (int r = 0; r < size; r++) is_target[r] = send_counts[r] > 0, ones[r] = 1;
    MPI_Barrier(WORLD);
    MPI_Reduce_scatter(is_target, &source_count, ones, MPI_INT, MPI_SUM, WORLD);
    MPI_Barrier(WORLD);
    discover_sources(sources, source_count, send_counts, 1);
    discover_sources(sources, source_count, send_counts, 0);
    for (int s = 0; s < source_count; s++) MPI_Irecv(&receive_counts[s], 1, MPI_INT, sources[s], 0, WORLD, &requests[pending++]);
    for (int r = 0; r < size; r++)
        if (send_counts[r]) MPI_Isend(&send_counts[r], 1, MPI_INT, r, 0, WORLD, &requests[pending++]);
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);

    double *packed = malloc(count * sizeof *packed);
    for (int r = 0, offset = 0; r < size; offset += send_counts[r++]) next[r] = offset;
    for (int i = 0; i < count; i++) packed[next[targets[i]]++] = input[i];
    MPI_Barrier(WORLD);
    pending = 0;
    for (int s = 0, offset = 0; s < source_count; offset += receive_counts[s++])
        MPI_Irecv(output + offset, receive_counts[s], MPI_DOUBLE, sources[s], 0, WORLD, &requests[pending++]);
    for (int r = 0; r < size; r++)
        if (send_counts[r]) MPI_Isend(packed + next[r] - send_counts[r], send_counts[r], MPI_DOUBLE, r, 0, WORLD, &requests[pending++]);
    MPI_Waitall(pending, requests, MPI_STATUSES_IGNORE);
    MPI_Barrier(WORLD);
    free(packed);

    int mismatch = 0;
    for (int s = 0, offset = 0; s < source_count; offset += receive_counts[s++])
        for (int i = offset; i < offset + receive_counts[s]; i += DOUBLES_PER_CACHE_LINE) mismatch |= output[i] != iteration + sources[s];
    require(!mismatch);
}

/* The Java class RouteWorkload uses the same hash function. */
static int compute_target(uint64_t element) {
    uint64_t hash = (element * size + rank) * 0x9E3779B97F4A7C15;
    return (((hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93) >> 33) % size;
}

/* Messages and objects. An object is an array of doubles whose length only its sender knows. */

static void write_input(long iteration) {
    for (int i = 0; i < count; i += DOUBLES_PER_CACHE_LINE) input[i] = iteration + rank;
}

static void check_values(const double *values, int n, double value) {
    int mismatch = 0;
    for (int i = 0; i < n; i += DOUBLES_PER_CACHE_LINE) mismatch |= values[i] != value;
    require(!mismatch);
}

#define AWAIT(call, ...)                          \
    do {                                          \
        MPI_Request request;                      \
        call(__VA_ARGS__, WORLD, &request);       \
        MPI_Wait(&request, MPI_STATUS_IGNORE);    \
    } while (0)

static void run_ping_pong(long iteration) {
    for (int sender = 0; sender < 2; sender++) {
        if (rank == sender) {
            write_input(iteration);
            AWAIT(MPI_Isend, input, count, MPI_DOUBLE, 1 - rank, 0);
        } else {
            AWAIT(MPI_Irecv, output, count, MPI_DOUBLE, sender, 0);
            check_values(output, count, iteration + sender);
        }
    }
}

static void run_broadcast(long iteration) {
    int root = iteration % size, length = count;
    if (rank == root) write_input(iteration);
    AWAIT(MPI_Ibcast, &length, 1, MPI_INT, root);
    double *object = rank == root ? input : malloc(length * sizeof *object);
    AWAIT(MPI_Ibcast, object, length, MPI_DOUBLE, root);
    check_values(object, length, iteration + root);
    if (rank != root) free(object);
}

/* With a root of -1, every rank gathers. */
static void gather_to(int root, long iteration) {
    int lengths[size], displacements[size], total = 0, is_receiver = root < 0 || rank == root;
    write_input(iteration);
    if (root < 0) AWAIT(MPI_Iallgather, &count, 1, MPI_INT, lengths, 1, MPI_INT);
    else AWAIT(MPI_Igather, &count, 1, MPI_INT, lengths, 1, MPI_INT, root);
    for (int r = 0; is_receiver && r < size; total += lengths[r++]) displacements[r] = total;
    double *objects = malloc(total * sizeof *objects);
    if (root < 0) AWAIT(MPI_Iallgatherv, input, count, MPI_DOUBLE, objects, lengths, displacements, MPI_DOUBLE);
    else AWAIT(MPI_Igatherv, input, count, MPI_DOUBLE, objects, lengths, displacements, MPI_DOUBLE, root);
    for (int r = 0; is_receiver && r < size; r++) check_values(objects + displacements[r], lengths[r], iteration + r);
    free(objects);
}

static void run_gather(long iteration) { gather_to(iteration % size, iteration); }

static void run_all_gather(long iteration) { gather_to(-1, iteration); }

static double measure_halo(workload *call, const char *file_prefix, double seconds) {
    read_halo(file_prefix);
    double microseconds = measure_steady_state(call, seconds);
    for (int s = 0; s < neighbor_count; s++)
        free(neighbors[s].shared.items), free(neighbors[s].shared.buffer), free(neighbors[s].ghosts.items), free(neighbors[s].ghosts.buffer);
    free(neighbors), free(field);
    return microseconds;
}

static double measure_elements(workload *call, int elements, double seconds) {
    count = elements;
    input = calloc(count, sizeof *input), output = calloc((size_t) count * size, sizeof *output), targets = calloc(count, sizeof *targets);
    for (int i = 0; i < count; i++) targets[i] = compute_target(i);
    double microseconds = measure_steady_state(call, seconds);
    free(input), free(output), free(targets);
    return microseconds;
}

static double measure_request(const char *name, const char *argument, double seconds) {
    int doubles = atoi(argument) / sizeof(double);
    if (!strcmp(name, "sendrecv")) return measure_halo(run_sendrecv, argument, seconds);
    if (!strcmp(name, "nonblocking")) return measure_halo(run_nonblocking, argument, seconds);
    if (!strcmp(name, "route")) return measure_elements(run_route, atoi(argument), seconds);
    if (!strcmp(name, "ping-pong")) return measure_elements(run_ping_pong, doubles, seconds);
    if (!strcmp(name, "broadcast")) return measure_elements(run_broadcast, doubles, seconds);
    if (!strcmp(name, "gather")) return measure_elements(run_gather, doubles, seconds);
    require(!strcmp(name, "all-gather"));
    return measure_elements(run_all_gather, doubles, seconds);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
    for (;;) {
        char line[512] = "", name[32], argument[512];
        double seconds;
        if (!rank && !fgets(line, sizeof line, stdin)) line[0] = 0;
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, WORLD);
        if (sscanf(line, "%lf %31s %511[^\n]", &seconds, name, argument) != 3) break;
        double microseconds = measure_request(name, argument, seconds);
        if (!rank) printf("%.4f\n", microseconds), fflush(stdout);
    }
    return MPI_Finalize();
}
