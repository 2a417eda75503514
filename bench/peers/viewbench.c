/* Measures non-contiguous data on MPI, as the Java class ViewBenchmarkRank does for Tutti.
 * Rank 0 reads lines, and prints the microseconds for each:
 *   SECONDS described|packed transposition|column|faces SIDE
 *   SECONDS described|packed|separate rows|tensors COUNT
 * "described" uses derived datatypes, "packed" copies by hand, and "separate" makes a call for each array. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "harness.h"

enum { SAMPLE_INTERVAL = 8, FLOATS_PER_CACHE_LINE = 16, VALUE_PERIOD = 1024, MAX_FACE_COUNT = 6 };
enum { ROW_LENGTH = 32, MIN_TENSOR_LENGTH = 16, MAX_TENSOR_LENGTH = 2250000 };

static int is_described, is_packed;

static void require(int condition) {
    if (!condition) fprintf(stderr, "viewbench: invalid input or incorrect result on rank %d\n", rank), MPI_Abort(WORLD, 1);
}

/* Boxes of three-dimensional arrays */

typedef struct {
    double *array, *origin, *buffer;
    int plane_stride, row_stride, plane_count, row_count, row_length, length, peer;
    MPI_Datatype type;
} box;

static box *sent, *received;
static int box_count;

static box create_box(double *array, const int *shape, const int *first, const int *count, int peer, double *buffer) {
    box b = {array, array + (first[0] * shape[1] + first[1]) * shape[2] + first[2], buffer, shape[1] * shape[2], shape[2],
             count[0], count[1], count[2], count[0] * count[1] * count[2], peer};
    if (b.row_length == b.row_stride) b.row_length *= b.row_count, b.row_count = 1; /* Whole rows are adjacent. */
    MPI_Type_create_subarray(3, shape, count, first, MPI_ORDER_C, MPI_DOUBLE, &b.type);
    MPI_Type_commit(&b.type);
    return b;
}

static void pack(box b) {
    for (int plane = 0; plane < b.plane_count; plane++, b.origin += b.plane_stride, b.buffer += b.row_count * b.row_length)
        if (b.row_length == 1)
            for (int row = 0; row < b.row_count; row++) b.buffer[row] = b.origin[row * b.row_stride];
        else
            for (int row = 0; row < b.row_count; row++) memcpy(b.buffer + row * b.row_length, b.origin + row * b.row_stride, b.row_length * sizeof(double));
}

static void unpack(box b) {
    for (int plane = 0; plane < b.plane_count; plane++, b.origin += b.plane_stride, b.buffer += b.row_count * b.row_length)
        if (b.row_length == 1)
            for (int row = 0; row < b.row_count; row++) b.origin[row * b.row_stride] = b.buffer[row];
        else
            for (int row = 0; row < b.row_count; row++) memcpy(b.origin + row * b.row_stride, b.buffer + row * b.row_length, b.row_length * sizeof(double));
}

#define FOR_EACH_SAMPLE(b, sample)                                                                  \
    for (int plane = 0; plane < b.plane_count; plane++)                                             \
        for (int row = 0; row < b.row_count; row += b.row_length == 1 ? SAMPLE_INTERVAL : 1)        \
            for (double *sample = b.origin + plane * b.plane_stride + row * b.row_stride, *end = sample + b.row_length; \
                 sample < end; sample += SAMPLE_INTERVAL)

static void write_samples(box b, long iteration) { FOR_EACH_SAMPLE(b, sample) *sample = iteration + rank; }

static void check_samples(box b, long iteration) {
    int mismatch = 0;
    FOR_EACH_SAMPLE(b, sample) mismatch |= *sample != iteration + b.peer;
    require(!mismatch);
}

static void run_transposition(long iteration) {
    int ones[size], zeros[size];
    MPI_Datatype sent_types[size], received_types[size];
    for (int i = 0; i < size * sent->length; i += SAMPLE_INTERVAL) sent->array[i] = iteration + rank;
    for (int p = 0; p < size; p++) ones[p] = 1, zeros[p] = 0, sent_types[p] = sent[p].type, received_types[p] = received[p].type;
    if (is_described) {
        MPI_Alltoallw(sent->array, ones, zeros, sent_types, received->array, ones, zeros, received_types, WORLD);
    } else {
        for (int p = 0; p < size; p++) pack(sent[p]);
        MPI_Alltoall(sent->buffer, sent->length, MPI_DOUBLE, received->buffer, sent->length, MPI_DOUBLE, WORLD);
        for (int p = 0; p < size; p++) unpack(received[p]);
    }
    for (int p = 0; p < size; p++) check_samples(received[p], iteration);
}

static void run_faces(long iteration) {
    MPI_Request requests[2 * MAX_FACE_COUNT];
    for (int tag = 0; tag < box_count; tag++) {
        box b = received[tag];
        write_samples(sent[tag], iteration);
        if (is_described) MPI_Irecv(b.array, 1, b.type, b.peer, tag, WORLD, &requests[tag]);
        else MPI_Irecv(b.buffer, b.length, MPI_DOUBLE, b.peer, tag, WORLD, &requests[tag]);
    }
    for (int tag = 0; tag < box_count; tag++) {
        box b = sent[tag];
        if (is_described) MPI_Isend(b.array, 1, b.type, b.peer, tag, WORLD, &requests[box_count + tag]);
        else pack(b), MPI_Isend(b.buffer, b.length, MPI_DOUBLE, b.peer, tag, WORLD, &requests[box_count + tag]);
    }
    MPI_Waitall(2 * box_count, requests, MPI_STATUSES_IGNORE);
    for (int tag = 0; tag < box_count; tag++) {
        if (!is_described) unpack(received[tag]);
        check_samples(received[tag], iteration);
    }
}

/* Frees the boxes, and the memory of the first ones, which contains that of the others. */
static double measure_boxes(workload *call, double seconds) {
    double microseconds = measure_steady_state(call, seconds);
    for (int b = 0; b < box_count; b++) MPI_Type_free(&sent[b].type), MPI_Type_free(&received[b].type);
    if (received->array != sent->array) free(received->array);
    free(sent->array), free(sent->buffer), free(received->buffer), free(sent), free(received);
    return microseconds;
}

static double *allocate_doubles(size_t count) { return memset(malloc(count * sizeof(double)), 0, count * sizeof(double)); }

static double measure_transposition(int side, double seconds) {
    int width = side / size, count[] = {side, width, width}, length = side * side * width;
    double *input = allocate_doubles(length), *output = allocate_doubles(length);
    double *send_buffer = allocate_doubles(length), *receive_buffer = allocate_doubles(length);
    sent = calloc(box_count = size, sizeof(box)), received = calloc(size, sizeof(box));
    for (int p = 0; p < size; p++) {
        sent[p] = create_box(input, (int[]){side, width, side}, (int[]){0, 0, p * width}, count, p, send_buffer + p * side * width * width);
        received[p] = create_box(output, (int[]){side, side, width}, (int[]){0, p * width, 0}, count, p, receive_buffer + p * side * width * width);
    }
    return measure_boxes(run_transposition, seconds);
}

/* With one face, it is the last column of a matrix. */
static double measure_faces(int face_count, int side, double seconds) {
    int interior[] = {face_count == 1 ? 1 : side, side, side}, shape[] = {interior[0] + 2, side + 2, side + 2};
    double *array = allocate_doubles(shape[0] * shape[1] * shape[2]);
    double *send_buffer = allocate_doubles(face_count * side * side), *receive_buffer = allocate_doubles(face_count * side * side);
    sent = calloc(box_count = face_count, sizeof(box)), received = calloc(face_count, sizeof(box));
    for (int f = 0; f < face_count; f++) {
        int axis = face_count == 1 ? 2 : f / 2, direction = f % 2 ? -1 : 1;
        int count[] = {interior[0], side, side}, face[] = {1, 1, 1}, ghosts[] = {1, 1, 1};
        count[axis] = 1, face[axis] = direction > 0 ? side : 1, ghosts[axis] = direction > 0 ? 0 : side + 1;
        sent[f] = create_box(array, shape, face, count, (rank + size + direction) % size, send_buffer + f * side * side);
        received[f] = create_box(array, shape, ghosts, count, (rank + size - direction) % size, receive_buffer + f * side * side);
    }
    return measure_boxes(run_faces, seconds);
}

/* Separate arrays of floats, summed in place */

static float **arrays, *packed;
static int array_count, *lengths, total_length;
static MPI_Datatype all_arrays;

/* The built-in ops reject derived datatypes, so the described variant packs with one. */
static void run_arrays(long iteration) {
    int value = iteration % VALUE_PERIOD, mismatch = 0, packed_position = 0, unpacked_position = 0;
    for (int a = 0; a < array_count; a++)
        for (int i = 0; i < lengths[a]; i += FLOATS_PER_CACHE_LINE) arrays[a][i] = value + rank;
    if (is_described) {
        MPI_Pack(arrays[0], 1, all_arrays, packed, total_length * sizeof(float), &packed_position, WORLD);
        MPI_Allreduce(MPI_IN_PLACE, packed, total_length, MPI_FLOAT, MPI_SUM, WORLD);
        MPI_Unpack(packed, total_length * sizeof(float), &unpacked_position, arrays[0], 1, all_arrays, WORLD);
    } else if (is_packed) {
        for (int a = 0, offset = 0; a < array_count; offset += lengths[a++]) memcpy(packed + offset, arrays[a], lengths[a] * sizeof(float));
        MPI_Allreduce(MPI_IN_PLACE, packed, total_length, MPI_FLOAT, MPI_SUM, WORLD);
        for (int a = 0, offset = 0; a < array_count; offset += lengths[a++]) memcpy(arrays[a], packed + offset, lengths[a] * sizeof(float));
    } else {
        for (int a = 0; a < array_count; a++) MPI_Allreduce(MPI_IN_PLACE, arrays[a], lengths[a], MPI_FLOAT, MPI_SUM, WORLD);
    }
    for (int a = 0; a < array_count; a++)
        for (int i = 0; i < lengths[a]; i += FLOATS_PER_CACHE_LINE) mismatch |= arrays[a][i] != size * value + size * (size - 1) / 2;
    require(!mismatch);
}

static double measure_arrays(int count, int are_tensors, double seconds) {
    MPI_Aint *displacements = calloc(count, sizeof *displacements);
    arrays = calloc(array_count = count, sizeof *arrays), lengths = calloc(count, sizeof *lengths), total_length = 0;
    for (int a = 0; a < count; total_length += lengths[a++]) {
        lengths[a] = are_tensors ? lround(MIN_TENSOR_LENGTH * pow((double) MAX_TENSOR_LENGTH / MIN_TENSOR_LENGTH, a / (count - 1.0))) : ROW_LENGTH;
        arrays[a] = calloc(lengths[a], sizeof(float));
        displacements[a] = (MPI_Aint) arrays[a] - (MPI_Aint) arrays[0];
    }
    packed = calloc(total_length, sizeof(float));
    MPI_Type_create_hindexed(count, lengths, displacements, MPI_FLOAT, &all_arrays);
    MPI_Type_commit(&all_arrays);
    double microseconds = measure_steady_state(run_arrays, seconds);
    MPI_Type_free(&all_arrays);
    for (int a = 0; a < count; a++) free(arrays[a]);
    free(displacements), free(arrays), free(lengths), free(packed);
    return microseconds;
}

static double measure_request(const char *name, int argument, double seconds) {
    if (!strcmp(name, "transposition")) return measure_transposition(argument, seconds);
    if (!strcmp(name, "column")) return measure_faces(1, argument, seconds);
    if (!strcmp(name, "faces")) return measure_faces(MAX_FACE_COUNT, argument, seconds);
    require(!strcmp(name, "rows") || !strcmp(name, "tensors"));
    return measure_arrays(argument, !strcmp(name, "tensors"), seconds);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
    for (;;) {
        char line[128] = "", variant[32], name[32];
        double seconds;
        int argument;
        if (!rank && !fgets(line, sizeof line, stdin)) line[0] = 0;
        MPI_Bcast(line, sizeof line, MPI_CHAR, 0, WORLD);
        if (sscanf(line, "%lf %31s %31s %d", &seconds, variant, name, &argument) != 4) break;
        is_described = !strcmp(variant, "described"), is_packed = !strcmp(variant, "packed");
        double microseconds = measure_request(name, argument, seconds);
        if (!rank) printf("%.4f\n", microseconds), fflush(stdout);
    }
    return MPI_Finalize();
}
