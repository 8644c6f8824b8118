// The records of kernels/gravity/body.hpp.
#include "loops.cl"

typedef double4 Body;   ///< the position, and the mass in w
typedef double4 Field;  ///< the acceleration, and the potential in w
