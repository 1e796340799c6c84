<#
.SYNOPSIS
Installs, upgrades or removes Saykey for the user who runs it. It needs no administrator.

.DESCRIPTION
Installs Saykey from this folder, fetches a model, and starts Saykey, now and at login.
Run it again to upgrade: settings, models and extras are kept.

.PARAMETER Model
Use this model (parakeet, small, ...) instead of the one that suits the machine.

.PARAMETER Extras
cuda adds NVIDIA's libraries, to run on a GPU (over 1 GB).

.PARAMETER NoLogin
Don't start Saykey at login.

.PARAMETER Uninstall
Remove Saykey, but keep settings and models.

.PARAMETER Purge
With -Uninstall, delete those too.

.EXAMPLE
powershell -ExecutionPolicy Bypass -File installers\install.ps1
#>
#Requires -Version 5.1
[CmdletBinding()]
param(
    [string] $Model,
    [ValidateSet('cuda')] [string[]] $Extras = @(),
    [switch] $NoLogin,
    [switch] $Uninstall,
    [switch] $Purge
)

Set-StrictMode -Version Latest
$ErrorActionPreference = 'Stop'

$SourceDir = Split-Path -Parent $PSScriptRoot
$Prefix = Join-Path $env:LOCALAPPDATA 'Programs\Saykey'
$Venv = Join-Path $Prefix 'venv'
$Python = Join-Path $Venv 'Scripts\python.exe'
# A folder of its own, as Scripts would put a python.exe on the user's PATH.
$BinDir = Join-Path $Prefix 'bin'
$Saykey = Join-Path $BinDir 'saykey.exe'
# Written once an install is whole. It lists the extras.
$Record = Join-Path $Prefix 'installed'
$Shortcut = Join-Path ([Environment]::GetFolderPath('Programs')) 'Saykey.lnk'

# Returns the exit code, or -1 if there is no such program.
function Get-ExitCode([string] $Program, [string[]] $Arguments) {
    # Windows PowerShell would stop at anything on a redirected standard error.
    $ErrorActionPreference = 'Continue'
    if (-not (Get-Command ([WildcardPattern]::Escape($Program)) -ErrorAction SilentlyContinue)) { return -1 }
    & $Program @Arguments *> $null
    return $LASTEXITCODE
}

function Invoke-Step([string] $Program, [string[]] $Arguments, [string] $Failure) {
    & $Program @Arguments | Out-Host
    if ($LASTEXITCODE -ne 0) { throw "$Failure Mend what is named above, and run this again." }
}

# uv makes the environment, and fetches a Python if none is new enough.
function Find-Uv {
    $own = Join-Path $Prefix 'uv\Scripts\uv.exe'
    $fromWinget = Join-Path $env:LOCALAPPDATA 'Microsoft\WinGet\Links\uv.exe'
    foreach ($uv in 'uv', $own, $fromWinget) {
        if ((Get-ExitCode $uv '--version') -eq 0) { return $uv }
    }
    foreach ($launcher in 'py', 'python') {
        if ((Get-ExitCode $launcher '-m', 'venv', '--clear', (Join-Path $Prefix 'uv')) -eq 0) {
            $arguments = '-m', 'pip', 'install', '--quiet', '--only-binary', ':all:', 'uv'
            Invoke-Step (Join-Path $Prefix 'uv\Scripts\python.exe') $arguments 'uv could not be fetched.'
            return $own
        }
    }
    if ((Get-ExitCode 'winget' '--version') -ne 0) {
        throw 'Install Python 3.11 or later, or uv, and run this again.'
    }
    Invoke-Step 'winget' ('install', '--exact', '--id', 'astral-sh.uv', '--source', 'winget') 'uv could not be fetched.'
    $env:Path += ';' + [Environment]::GetEnvironmentVariable('Path', 'User')
    return 'uv'
}

# Through the registry, since .NET would write back the PATH with its %VARIABLES% expanded.
function Set-OnPath([bool] $Wanted) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    try {
        $folders = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if (($folders -contains $BinDir) -eq $Wanted) { return }
        $folders = @($folders | Where-Object { $_ -ne $BinDir })
        if ($Wanted) { $folders += $BinDir }
        $key.SetValue('Path', ($folders -join ';'), 'ExpandString')
    } finally {
        $key.Close()
    }
    # Changes nothing, but tells Explorer to read the environment again.
    [Environment]::SetEnvironmentVariable('SAYKEY_PATH_CHANGED', [NullString]::Value, 'User')
}

# Windows can't replace or delete the files of a running program.
function Stop-Saykey {
    $null = Get-ExitCode $Python '-P', '-m', 'saykey', 'quit'
    $ours = @(Get-Process -Name python, pythonw, saykey -ErrorAction SilentlyContinue |
        Where-Object { $_.Path -and $_.Path.StartsWith("$Prefix\", 'OrdinalIgnoreCase') })
    $ours | Wait-Process -Timeout 20 -ErrorAction SilentlyContinue
    $left = @($ours | Where-Object { -not $_.HasExited } | ForEach-Object { $_.Id })
    if ($left) {
        throw "Saykey is still running, perhaps as 'saykey web'. End process $($left -join ', '), and run this again."
    }
}

function Install-Environment([string[]] $Wanted) {
    Write-Host "== Saykey, into $Prefix"
    $null = [IO.Directory]::CreateDirectory($BinDir)
    # Inside the prefix, so that an uninstall leaves nothing.
    if (-not $env:UV_CACHE_DIR) { $env:UV_CACHE_DIR = Join-Path $Prefix 'cache' }
    if (-not $env:UV_PYTHON_INSTALL_DIR) { $env:UV_PYTHON_INSTALL_DIR = Join-Path $Prefix 'python' }
    $uv = Find-Uv
    Stop-Saykey
    if ((Get-ExitCode $Python '-I', '-c', 'import saykey') -ne 0) {
        if (Test-Path -LiteralPath $Venv) { Remove-Item -LiteralPath $Venv -Recurse -Force }
        Invoke-Step $uv ('venv', '--quiet', '--no-project', '--python', '>=3.11', $Venv) 'No Python could be had.'
    }
    $package = if ($Wanted) { ".[$($Wanted -join ',')]" } else { '.' }
    $install = 'pip', 'install', '--quiet', '--python', $Python, '--reinstall-package', 'saykey', $package
    Push-Location -LiteralPath $SourceDir
    try {
        # The versions that were tested, unless one of them is not built for this machine.
        $tested = & $uv export --quiet --frozen --all-extras --no-dev --no-hashes --no-emit-project --no-header
        if ($LASTEXITCODE -eq 0) { $tested | & $uv @install --constraint - }
        if ($LASTEXITCODE -ne 0) { Invoke-Step $uv $install 'Saykey could not be installed.' }
    } finally {
        Pop-Location
    }
    Copy-Item -LiteralPath (Join-Path $Venv 'Scripts\saykey.exe') -Destination $Saykey -Force
    Set-OnPath $true
}

function New-StartMenuEntry {
    $data = if ($env:XDG_DATA_HOME) { $env:XDG_DATA_HOME } else { $env:LOCALAPPDATA }
    $link = (New-Object -ComObject WScript.Shell).CreateShortcut($Shortcut)
    $link.TargetPath = Join-Path $Venv 'Scripts\pythonw.exe'
    $link.Arguments = '-P -m saykey service start'
    $link.IconLocation = Join-Path $data 'saykey\saykey.ico'
    $link.Description = 'Hold a key, speak, and the words are typed'
    $link.Save()
}

function Install-Saykey {
    if (-not (Test-Path -LiteralPath (Join-Path $SourceDir 'daemon\saykey'))) {
        throw "Run the install.ps1 that is inside a copy of Saykey's source."
    }
    $upgrade = Test-Path -LiteralPath $Record
    $earlier = if ($upgrade) { Get-Content -LiteralPath $Record } else { @() }
    $wanted = @(@($earlier) + $Extras | Where-Object { $_ } | Sort-Object -Unique)
    Install-Environment $wanted
    if (-not (Test-Path -LiteralPath (Join-Path $env:SystemRoot 'System32\msvcp140.dll'))) {
        Write-Warning 'The speech engine needs the Visual C++ runtime: winget install Microsoft.VCRedist.2015+.x64'
    }
    Write-Host '== Model and start-up'
    $setup = @('setup')
    if ($Model) { $setup += '--model', $Model }
    # Someone who switched the start at login off has it stay off.
    if ($NoLogin -or ($upgrade -and (Get-ExitCode $Saykey 'service', 'status') -eq 4)) { $setup += '--no-login' }
    # Not through a pipeline: that would wait for the daemon, and garble the progress bar.
    & $Saykey @setup
    if ($LASTEXITCODE -ne 0) { throw 'Saykey is installed, but not set up. Mend what is named above, and run this again.' }
    New-StartMenuEntry
    [IO.File]::WriteAllLines($Record, [string[]] $wanted)
    Write-Host 'In a new terminal, the command is: saykey'
}

function Uninstall-Saykey {
    if (-not (Test-Path -LiteralPath $Prefix)) { throw "Saykey is not installed in $Prefix." }
    if ((Get-ExitCode $Python '-P', '-m', 'saykey', '--version') -ne 0) {
        throw "Saykey no longer runs, so it can't clean up after itself. Run install.ps1, then uninstall."
    }
    Stop-Saykey
    $remove = @('-P', '-m', 'saykey', 'setup', '--remove')
    if ($Purge) { $remove += '--purge' }
    Invoke-Step $Python $remove 'Saykey could not be removed.'
    Set-OnPath $false
    if (Test-Path -LiteralPath $Shortcut) { Remove-Item -LiteralPath $Shortcut }
    Remove-Item -LiteralPath $Prefix -Recurse -Force
    Write-Host 'Saykey is removed.'
}

# This may be the user's own session, which should get its variables back.
$cacheBefore, $pythonsBefore = $env:UV_CACHE_DIR, $env:UV_PYTHON_INSTALL_DIR
try {
    if ($Purge -and -not $Uninstall) { throw '-Purge goes with -Uninstall.' }
    if ($Uninstall) { Uninstall-Saykey } else { Install-Saykey }
} catch {
    [Console]::Error.WriteLine("install.ps1: $($_.Exception.Message)")
    exit 1
} finally {
    $env:UV_CACHE_DIR, $env:UV_PYTHON_INSTALL_DIR = $cacheBefore, $pythonsBefore
}
