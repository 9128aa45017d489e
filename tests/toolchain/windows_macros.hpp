// What <windows.h> defines without NOMINMAX. Tests include it ahead of strew.
#pragma once

// libstdc++ undefines min and max in its first header, which would blind the tests, and fails on them in later ones.
#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#endif

#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
