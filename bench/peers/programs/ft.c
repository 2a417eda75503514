/* NAS FT, as FtProgram and FourierTransform. Parameters: SIZE_X SIZE_Y SIZE_Z */
#include "program.h"

enum { CHECKSUM_POINT_COUNT = 1024 };
static const double DIFFUSIVITY = 1e-6;

typedef struct {
    int length;
    double *cosines, *sines;
} fourier_transform;

static int size_x, size_y, size_z, local_size_y, local_size_z, double_count;
static fourier_transform transform_x, transform_y, transform_z;
static double *field, *spectrum, *decay_factors, *packed;

static fourier_transform create_transform(int length) {
    fourier_transform transform = {length, allocate_zeroed(length / 2, sizeof(double)), allocate_zeroed(length / 2, sizeof(double))};
    for (int i = 0; i < length / 2; i++) {
        transform.cosines[i] = cos(2 * M_PI * i / length);
        transform.sines[i] = sin(2 * M_PI * i / length);
    }
    return transform;
}

static void reverse_bit_order(int length, double *data, int stride) {
    for (int row = 0, reversed = 0; row < length; row++) {
        for (int i = 0; row < reversed && i < stride; i++) {
            double value = data[row * stride + i];
            data[row * stride + i] = data[reversed * stride + i];
            data[reversed * stride + i] = value;
        }
        int bit = length / 2;
        for (; reversed & bit; bit /= 2) reversed ^= bit;
        reversed |= bit;
    }
}

static void combine_halves(const fourier_transform *transform, double *data, int stride, int half, int sign) {
    int root_step = transform->length / (2 * half);
    for (int group = 0; group < transform->length; group += 2 * half)
        for (int row = 0; row < half; row++) {
            double cosine = transform->cosines[row * root_step], sine = sign * transform->sines[row * root_step];
            double *restrict even = data + (group + row) * stride, *restrict odd = data + (group + row + half) * stride;
            for (int i = 0; i < stride; i += 2) {
                double real = cosine * odd[i] - sine * odd[i + 1], imaginary = cosine * odd[i + 1] + sine * odd[i];
                odd[i] = even[i] - real;
                odd[i + 1] = even[i + 1] - imaginary;
                even[i] += real;
                even[i + 1] += imaginary;
            }
        }
}

static void transform_axis(const fourier_transform *transform, double *data, int stride, int sign) {
    for (int start = 0; start < double_count; start += transform->length * stride) {
        reverse_bit_order(transform->length, data + start, stride);
        for (int half = 1; half < transform->length; half *= 2) combine_halves(transform, data + start, stride, half, sign);
    }
}

static int square_frequency(int index, int size) {
    int frequency = index < size - index ? index : size - index;
    return frequency * frequency;
}

static int set_up_program(int iteration_count, int parameter_count, const int *parameters) {
    size_x = parameters[0];
    size_y = parameters[1];
    size_z = parameters[2];
    if (size_y % rank_count || size_z % rank_count) abort_job("FT needs a rank count that divides SIZE_Y and SIZE_Z");
    local_size_y = size_y / rank_count;
    local_size_z = size_z / rank_count;
    double_count = 2 * size_x * size_y * local_size_z;
    transform_x = create_transform(size_x);
    transform_y = create_transform(size_y);
    transform_z = create_transform(size_z);
    field = allocate_zeroed(double_count, sizeof(double));
    spectrum = allocate_zeroed(double_count, sizeof(double));
    packed = allocate_zeroed(double_count, sizeof(double));
    decay_factors = allocate_zeroed(double_count / 2, sizeof(double));
    for (int i = 0; i < double_count / 2; i++) {
        int squared_frequency = square_frequency(i % size_x, size_x) +
                                square_frequency(rank * local_size_y + i / size_x % local_size_y, size_y) +
                                square_frequency(i / size_x / local_size_y, size_z);
        decay_factors[i] = exp(-4 * DIFFUSIVITY * M_PI * M_PI * squared_frequency);
    }
    return 2 * iteration_count;
}

static void transform_planes(int sign) {
    transform_axis(&transform_x, field, 2, sign);
    transform_axis(&transform_y, field, 2 * size_x, sign);
}

static void copy_blocks(bool packing) {
    int length = 2 * size_x * local_size_y;
    for (int peer = 0; peer < rank_count; peer++)
        for (int z = 0; z < local_size_z; z++) {
            double *field_block = field + (z * rank_count + peer) * length;
            double *packed_block = packed + (peer * local_size_z + z) * length;
            memcpy(packing ? packed_block : field_block, packing ? field_block : packed_block, sizeof(double) * length);
        }
}

static void exchange_blocks(const double *input, double *output) {
    int count = double_count / rank_count;
    TIME_CALL(MPI_Alltoall(input, count, MPI_DOUBLE, output, count, MPI_DOUBLE, WORLD));
}

static void reduce_checksum(double *checksum) {
    double terms[2] = {0, 0}, point_count = (double) size_x * size_y * size_z;
    for (int j = 1; j <= CHECKSUM_POINT_COUNT; j++) {
        int z = 5 * j % size_z - rank * local_size_z;
        if (z >= 0 && z < local_size_z) {
            int index = 2 * ((z * size_y + 3 * j % size_y) * size_x + j % size_x);
            terms[0] += field[index] / point_count;
            terms[1] += field[index + 1] / point_count;
        }
    }
    TIME_CALL(MPI_Reduce(terms, rank == 0 ? checksum : NULL, 2, MPI_DOUBLE, MPI_SUM, 0, WORLD));
}

static void run_program(int iteration_count, double *results) {
    uint64_t random = create_random((uint64_t) rank * double_count);
    for (int i = 0; i < double_count; i++) field[i] = generate_double(&random);
    transform_planes(1);
    copy_blocks(true);
    exchange_blocks(packed, spectrum);
    transform_axis(&transform_z, spectrum, 2 * size_x * local_size_y, 1);
    for (int iteration = 0; iteration < iteration_count; iteration++) {
        for (int i = 0; i < double_count; i++) field[i] = spectrum[i] *= decay_factors[i / 2];
        transform_axis(&transform_z, field, 2 * size_x * local_size_y, -1);
        exchange_blocks(field, packed);
        copy_blocks(false);
        transform_planes(-1);
        reduce_checksum(results + 2 * iteration);
    }
}
