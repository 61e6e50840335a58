/* An OpenACC program, which reaches the CUDA driver through GCC's plugin. */
int main(void)
{
    static int data[1000];

#pragma acc enter data copyin(data) /* entered */
#pragma acc exit data copyout(data)
    return data[0];
}
